from .gpu_worker import Worker


class CPUWorker(Worker):
    pass
