package io.headrace.ingest.tcp;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.ingest.ListenerType;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.kit.config.Address;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes syslog messages over TCP and, if asked, UDP. */
public final class SyslogSource extends Described<SyslogSource.Config> implements ListenerType<SyslogSource.Config> {
    /** The config of a {@code syslog} source. */
    public record Config(
            @Setting(doc = "Address to listen on. Port 0 picks a free one.", fallback = "127.0.0.1:5514")
            Address listen,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream,

            @Setting(doc = "The zone of RFC 3164's times, which name none.", fallback = "UTC")
            ZoneId timeZone,

            @Setting(
                    doc = "Whether the source also takes UDP datagrams on the same port. UDP can lose messages.",
                    fallback = "false")
            boolean udp,

            @Setting(
                    doc =
                            "The receive buffer to ask the kernel for, which holds a burst of datagrams. Linux grants at most net.core.rmem_max.",
                    fallback = "4MiB",
                    min = "4KiB",
                    max = "512MiB")
            ByteSize udpBufferBytes,

            @Setting(doc = TLS_DOC, optional = true) @Nullable
            TlsSettings tls,

            @Setting(
                    doc = "Syslog has no place for a token, so a config that has tokens must set this.",
                    fallback = "false")
            boolean anonymous)
            implements ListenerType.Config {
        public Config {
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
            if (udp && tls != null) {
                throw new IllegalArgumentException(
                        "udp would let senders bypass tls. Take UDP with a second syslog source that has no tls.");
            }
        }
    }

    public SyslogSource() {
        super(
                "syslog",
                Config.class,
                "Takes RFC 5424 and RFC 3164 messages over TCP, framed by counts or by newlines, and optionally over UDP.");
    }

    @Override
    public Acceptor create(SourceContext source, Config config) {
        TcpSession plain = session(source, config);
        return (channel, lane) -> channel.pipeline().addLast(new TcpConnection(channel, source, lane, plain));
    }

    @Override
    public @Nullable Datagrams datagrams(SourceContext source, Config config) {
        return config.udp()
                ? new Datagrams(
                        config.udpBufferBytes(),
                        (socket, lane, drops) ->
                                new SyslogDatagrams(socket, source, lane, session(source, config), drops))
                : null;
    }

    private static TcpSession session(SourceContext source, Config config) {
        return TcpSession.ofSyslog(
                requireNonNullElse(config.stream(), source.id()),
                new Syslog(config.timeZone(), InstantSource.system()));
    }
}
