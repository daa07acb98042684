package io.headrace.ingest.http;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.ingest.ListenerType;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.ingest.protocol.Router;
import io.headrace.ingest.protocol.Webhook;
import io.headrace.kit.config.Address;
import io.headrace.kit.format.EnvelopeOptions;
import io.netty.handler.codec.http.HttpDecoderConfig;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Takes records at {@code POST /v1/records/{stream}}. */
public final class HttpSource extends Described<HttpSource.Config> implements ListenerType<HttpSource.Config> {
    /** Netty's defaults refuse URLs that webhooks really send. */
    private static final int MAX_REQUEST_LINE_BYTES = 16 << 10;

    /** What all connections' unusually large heads may take between them. They take about twice this of heap. */
    private static final int LARGE_HEADS_BYTES = 16 << 20;

    /** The config of an {@code http} source. */
    public record Config(
            @Setting(doc = "Address to listen on. Port 0 picks a free one.", fallback = "127.0.0.1:8420")
            Address listen,

            @Setting(
                    doc =
                            "Whether request headers may set attributes that Headrace acts on, such as sdc.operation.type.",
                    fallback = "false")
            boolean trustHeaders,

            @Setting(doc = TLS_DOC, optional = true) @Nullable
            TlsSettings tls,

            @Setting(doc = ANONYMOUS_DOC, fallback = "false")
            boolean anonymous,

            @Setting(doc = "Where other protocols' records go.")
            Router.Streams streams,

            @Setting(doc = "More paths that take records, by path. One that ends in * takes all below it.")
            Map<String, Webhook> webhooks,

            @Setting(doc = "") EnvelopeOptions changes)
            implements ListenerType.Config {
        public Config {
            Router.requirePaths(webhooks.keySet());
        }
    }

    public HttpSource() {
        super(
                "http",
                Config.class,
                "Takes records at POST /v1/records/{stream}, from webhooks, and in the protocols of Elasticsearch, OpenTelemetry, Splunk and CloudEvents.");
    }

    @Override
    public Acceptor create(SourceContext source, Config config) {
        return acceptor(
                source,
                new BodyReader(
                        source,
                        config.trustHeaders(),
                        config.changes().parameters(),
                        new Router(config.streams(), config.webhooks())::find));
    }

    static Acceptor acceptor(SourceContext source, BodyReader reader) {
        HttpDecoderConfig decoding = new HttpDecoderConfig()
                .setMaxInitialLineLength(MAX_REQUEST_LINE_BYTES)
                .setMaxHeaderSize((int) source.limits().attributeBytes().bytes())
                .setMaxChunkSize(Integer.MAX_VALUE);
        Answers answers = new Answers(source.journalId());

        Semaphore headAllowance = new Semaphore(Math.max(LARGE_HEADS_BYTES, 4 * decoding.getMaxHeaderSize()));
        return (channel, lane) -> {
            HttpConnection connection = new HttpConnection(channel, source, lane, reader, answers);
            channel.pipeline().addLast(new RequestDecoder(decoding, connection, headAllowance), connection);
        };
    }
}
