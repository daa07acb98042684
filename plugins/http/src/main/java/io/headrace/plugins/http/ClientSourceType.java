package io.headrace.plugins.http;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.remote.Authorities;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code http-client} source. */
public final class ClientSourceType extends Described<ClientSourceType.Config>
        implements PollingType<ClientSourceType.Config> {
    /** How a source gets its records. */
    public enum FetchMode {
        POLL,
        STREAM
    }

    /** The config of an {@code http-client} source. */
    public record Config(
            @Setting(doc = "") HttpEndpoint endpoint,

            @Setting(doc = "The request's body.", optional = true) @Nullable
            Expression body,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream,

            @Setting(
                    doc =
                            "Whether to ask again and again, or to read one endless answer of lines or server-sent events.",
                    fallback = "poll")
            FetchMode mode,

            @Setting(doc = "How long to wait between rounds of polling.", fallback = "1m")
            Duration interval,

            @Setting(doc = "How long a stream may be silent before it is opened afresh.", fallback = "5m", min = "1s")
            Duration silence,

            @Setting(doc = "The answer's format. Left out, its Content-Type says, or else it is JSON.", optional = true)
            @Nullable
            Format format,

            @Setting(
                    doc = "The field of a JSON answer that holds the records. Left out, the answer itself does.",
                    optional = true)
            @Nullable
            FieldPath records,

            @Setting(doc = "How to get the next page. Left out, every round stores the whole answer.", optional = true)
            @Nullable
            Paging paging,

            @Setting(doc = "") ReadOptions reading) {
        public Config {
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
            Optional.ofNullable(records).ifPresent(FieldPath::requireSingle);
            if (endpoint.url().needsRecord()) {
                throw new IllegalArgumentException(
                        "a source has no record to make its url from. Use ${env:get('NAME')} or ${runtime:conf('NAME')}.");
            }
            if (mode == FetchMode.STREAM
                    && (paging != null || records != null || (format != null && !format.isBuiltIn()))) {
                throw new IllegalArgumentException(
                        "a stream is lines of JSON or text, without paging or records. Remove those keys, or use mode: poll.");
            }
        }
    }

    public ClientSourceType() {
        super("http-client", Config.class, "Fetches records from a URL: by polling, page by page, or as a stream.");
    }

    @Override
    public void verify(Config config) {
        Authorities.read(config.endpoint().ca());
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        HttpFeed feed = new HttpFeed(config, inlet);
        return config.mode() == FetchMode.POLL ? new PolledSource(feed) : new StreamedSource(feed);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return HttpProbe.of(
                config.endpoint(), config.endpoint().methodFor(config.body() != null) == HttpEndpoint.Method.GET);
    }
}
