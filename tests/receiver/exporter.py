"""exporter.py grpc|http COUNT [--otlp-traces-endpoint URL]: exports spans with OpenTelemetry's SDK.

It prints its pid. With a COUNT of 0 it makes the gRPC calls that must be refused instead.
"""

import argparse
import os

import grpc
from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as by_grpc
from opentelemetry.exporter.otlp.proto.http import trace_exporter as by_http
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

parser = argparse.ArgumentParser()
parser.add_argument("transport")
parser.add_argument("count", type=int)
parser.add_argument("--otlp-traces-endpoint")
options = parser.parse_args()
count = options.count

if count == 0:
    address = os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"].removeprefix("http://")
    export = grpc.insecure_channel(address).unary_unary(
        "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
    )
    for message in (b"\x0a\xff\xff", bytes(33 << 20), b""):
        try:
            export(message)
            print("OK")
        except grpc.RpcError as error:
            print(error.code().name)
    count = 1

endpoint = options.otlp_traces_endpoint
if options.transport == "grpc":
    exporter = by_grpc.OTLPSpanExporter(
        endpoint, insecure=True if endpoint else None, timeout=120
    )
else:
    exporter = by_http.OTLPSpanExporter(endpoint, timeout=120)
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(exporter))
tracer = provider.get_tracer("test")
for number in range(count):
    tracer.start_span("work", attributes={"number": number}).end()
    # The SDK drops spans itself once 2,048 are waiting.
    if number % 1024 == 1023:
        provider.force_flush(120_000)
provider.shutdown()
print(os.getpid())
