package io.headrace.ingest.protocol;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.netty.handler.codec.http.HttpRequest;
import java.util.Set;

/** OpenTelemetry's logs over gRPC. A call's one message is the same protobuf as the body of {@link Otlp}. */
public record OtlpGrpc(String stream) implements Protocol {
    private static final String EXPORT_LOGS = "/opentelemetry.proto.collector.logs.v1.LogsService/Export";
    private static final Set<String> MEDIA_TYPES = Set.of("application/grpc", "application/grpc+proto");

    @Override
    public void checkHead(HttpRequest head) {
        if (!MEDIA_TYPES.contains(Protocol.mediaType(head))) {
            throw new HeadraceException(
                    ErrorCode.UNKNOWN_FORMAT,
                    "This port takes only application/grpc. Send OTLP/HTTP to /v1/logs on an http source.");
        }
        Protocol.requirePost(head);
        if (!head.uri().equals(EXPORT_LOGS)) {
            throw new HeadraceException(
                    ErrorCode.NOT_FOUND,
                    Names.quote(head.uri()) + " is not a method here. This source takes only logs, so send traces"
                            + " and metrics elsewhere.");
        }
    }

    @Override
    public Reply read(ProtocolCall call) {
        return new Otlp(stream, Otlp.PROTOBUF).read(call);
    }
}
