"""own_collector.py grpc|http [CERTIFICATE KEY]: the collector that a program has already.

It prints its port, and when its input ends, what it was sent.
"""

import ssl
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as messages
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as services

spans = []
calls = []


def take(request, path, key):
    """It is busy at the first call, which the exporter must then repeat."""
    calls.append(f"{path} {key}")
    if len(calls) == 1:
        return False
    for resource in request.resource_spans:
        for scope in resource.scope_spans:
            spans.extend(scope.spans)
    return True


class Service(services.TraceServiceServicer):
    def Export(self, request, context):
        if not take(
            request, "grpc", dict(context.invocation_metadata()).get("x-api-key")
        ):
            context.abort(grpc.StatusCode.UNAVAILABLE, "busy")
        return messages.ExportTraceServiceResponse()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        request = messages.ExportTraceServiceRequest.FromString(body)
        self.send_response(
            200 if take(request, self.path, self.headers["x-api-key"]) else 503
        )
        self.send_header("content-length", "0")
        self.end_headers()


transport, *files = sys.argv[1:]
if transport == "grpc":
    server = grpc.server(ThreadPoolExecutor(2))
    services.add_TraceServiceServicer_to_server(Service(), server)
    if files:
        pair = (Path(files[1]).read_bytes(), Path(files[0]).read_bytes())
        port = server.add_secure_port(
            "127.0.0.1:0", grpc.ssl_server_credentials([pair])
        )
    else:
        port = server.add_insecure_port("127.0.0.1:0")
    server.start()
else:
    web = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if files:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(files[0], files[1])
        web.socket = tls.wrap_socket(web.socket, server_side=True)
    port = web.server_port
    threading.Thread(target=web.serve_forever, daemon=True).start()
print(port, flush=True)
sys.stdin.read()
print(len(spans), "spans by", *set(calls))
