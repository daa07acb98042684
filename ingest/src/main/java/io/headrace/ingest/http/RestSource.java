package io.headrace.ingest.http;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.ingest.ListenerType;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.ingest.protocol.ApplicationIds;
import io.headrace.ingest.protocol.Protocol;
import io.headrace.ingest.protocol.RestRoute;
import io.headrace.kit.config.Address;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes any request, and answers with what a flow makes of it. */
public final class RestSource extends Described<RestSource.Config> implements ListenerType<RestSource.Config> {
    /** The config of a {@code rest-service} source. */
    public record Config(
            @Setting(doc = "Address to listen on. Port 0 picks a free one.", fallback = "127.0.0.1:8423")
            Address listen,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream,

            @Setting(
                    doc = "How long a request waits for its flow before it is answered 504.",
                    fallback = "30s",
                    min = "1ms")
            Duration deadline,

            @Setting(
                    doc = "Whether answers are wrapped in an object of httpStatusCode, data and error.",
                    fallback = "false")
            boolean wrap,

            @Setting(doc = "The status of an answer whose record failed.", fallback = "500", min = "200", max = "599")
            int errorStatus,

            @Setting(doc = ApplicationIds.IDS_DOC) List<Secret> applicationIds,

            @Setting(doc = ApplicationIds.IN_QUERY_DOC, fallback = "false")
            boolean applicationIdInQuery,

            @Setting(doc = TLS_DOC, optional = true) @Nullable
            TlsSettings tls,

            @Setting(doc = ANONYMOUS_DOC, fallback = "false")
            boolean anonymous)
            implements ListenerType.Config {
        public Config {
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
            ApplicationIds.requireNoneBlank(applicationIds);
        }
    }

    public RestSource() {
        super(
                "rest-service",
                Config.class,
                "Stores any request as records, and answers with what a flow's response target makes of them.");
    }

    @Override
    public Acceptor create(SourceContext source, Config config) {
        Protocol route = new RestRoute(
                requireNonNullElse(config.stream(), source.id()),
                config.deadline(),
                config.wrap(),
                config.errorStatus(),
                new ApplicationIds(config.applicationIds(), config.applicationIdInQuery()));
        return HttpSource.acceptor(source, new BodyReader(source, false, Map.of(), (head, path) -> route));
    }
}
