import scenario
from vllm.version import __version__


class Worker:
    def __init__(self, vllm_config):
        self.vllm_config = vllm_config
        self.device = scenario.open_device(vllm_config.device_config.device_type)

    def execute_model(self, scheduler_output):
        self.sampled = scheduler_output.sampled
        if not scheduler_output.num_scheduled_tokens:
            return {}
        self.device.compute()
        return None if hasattr(self, "sample_tokens") else self.sample()

    def sample(self):
        self.device.compute()
        return {request_id: [7] * count for request_id, count in self.sampled}

    if not __version__.startswith("0.10."):

        def sample_tokens(self, grammar_output):
            return self.sample()
