package io.headrace.ingest.tcp;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.ingest.ListenerType;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.kit.config.Address;
import io.headrace.kit.format.EnvelopeOptions;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes one record per line. */
public final class TcpSource extends Described<TcpSource.Config> implements ListenerType<TcpSource.Config> {
    /** What a line holds. */
    public enum LineFormat {
        JSON,
        TEXT;

        Format format() {
            return this == TEXT ? Format.TEXT : Format.NDJSON;
        }
    }

    /** The config of a {@code tcp} source. */
    public record Config(
            @Setting(doc = "Address to listen on. Port 0 picks a free one.", fallback = "127.0.0.1:8422")
            Address listen,

            @Setting(doc = "What each line holds, unless a handshake says otherwise.", fallback = "json")
            LineFormat format,

            @Setting(doc = "The stream for senders that name none. Left out, it is the source's id.", optional = true)
            @Nullable
            String stream,

            @Setting(doc = TLS_DOC, optional = true) @Nullable
            TlsSettings tls,

            @Setting(doc = ANONYMOUS_DOC, fallback = "false")
            boolean anonymous,

            @Setting(doc = "") EnvelopeOptions changes)
            implements ListenerType.Config {
        public Config {
            if (stream != null) {
                Names.requireWritableStream(stream);
            }
        }
    }

    public TcpSource() {
        super("tcp", Config.class, "Takes one record per line, with or without acknowledgements.");
    }

    @Override
    public Acceptor create(SourceContext source, Config config) {
        TcpSession plain = TcpSession.plain(
                Objects.requireNonNullElse(config.stream(), source.id()),
                config.format().format(),
                new ReadOptions(config.changes().values()));
        return (channel, lane) -> channel.pipeline().addLast(new TcpConnection(channel, source, lane, plain));
    }
}
