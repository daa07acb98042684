package io.headrace.ingest.http;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.ingest.ListenerType;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.ingest.protocol.OtlpGrpc;
import io.headrace.ingest.protocol.Protocol;
import io.headrace.kit.config.Address;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Takes OpenTelemetry's logs over gRPC. It has a port of its own, so that no client of an {@code http} source is offered HTTP/2. */
public final class OtlpGrpcSource extends Described<OtlpGrpcSource.Config>
        implements ListenerType<OtlpGrpcSource.Config> {
    /** The heap that all open calls may take between them, beside their messages: enough for about 4,000 calls. */
    private static final int CALL_HEADS_BYTES = 16 << 20;

    /** The config of an {@code otlp-grpc} source. */
    public record Config(
            @Setting(doc = "Address to listen on. Port 0 picks a free one.", fallback = "127.0.0.1:4317")
            Address listen,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream,

            @Setting(doc = TLS_DOC, optional = true) @Nullable
            TlsSettings tls,

            @Setting(doc = ANONYMOUS_DOC, fallback = "false")
            boolean anonymous)
            implements ListenerType.Config {
        public Config {
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
        }
    }

    public OtlpGrpcSource() {
        super("otlp-grpc", Config.class, "Takes OpenTelemetry's logs over gRPC.");
    }

    @Override
    public Acceptor create(SourceContext source, Config config) {
        Protocol logs = new OtlpGrpc(requireNonNullElse(config.stream(), source.id()));
        BodyReader reader = new BodyReader(source, false, Map.of(), (head, path) -> logs);
        Semaphore headAllowance = new Semaphore(CALL_HEADS_BYTES);
        return (channel, lane) -> GrpcConnection.serve(
                channel, source, lane, stream -> new GrpcCall(stream, source, lane, reader, headAllowance));
    }
}
