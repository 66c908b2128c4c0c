class SenderWrapper:
    def __init__(self, ledger):
        self.ledger = ledger

    def send_output(self, output, recv_obj=None):
        self.ledger[output.rid]["cancelled"] = 1
