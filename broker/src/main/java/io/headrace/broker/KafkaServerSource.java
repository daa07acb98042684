package io.headrace.broker;

import io.headrace.broker.wire.Broker;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.ingest.ListenerType;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.kit.config.Address;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Speaks Kafka's protocol as a cluster of one broker, in which a topic is a stream. */
public final class KafkaServerSource extends Described<KafkaServerSource.Config>
        implements ListenerType<KafkaServerSource.Config> {
    /** The config of a {@code kafka-server} source. */
    public record Config(
            @Setting(doc = "Address to listen on. Port 0 picks a free one.", fallback = "127.0.0.1:9092")
            Address listen,

            @Setting(
                    doc =
                            "The host and port that clients are told to connect to. Left out, it is the address that the client reached.",
                    optional = true)
            @Nullable
            Address advertise,

            @Setting(
                    doc =
                            "Whether message headers may set attributes that Headrace acts on, such as sdc.operation.type.",
                    fallback = "false")
            boolean trustHeaders,

            @Setting(
                    doc = "How long an empty consumer group waits for more members before it assigns partitions.",
                    fallback = "3s")
            Duration joinDelay,

            @Setting(doc = TLS_DOC, optional = true) @Nullable
            TlsSettings tls)
            implements ListenerType.Config {
        public Config {
            if (advertise != null && (advertise.port() == 0 || isWildcard(advertise.host()))) {
                throw new IllegalArgumentException(
                        "advertise is " + advertise
                                + ", which no client can connect to. Give the host and port by which clients reach this server.");
            }
        }

        @Override
        public boolean anonymous() {
            return false;
        }

        @Override
        public boolean servesRecords() {
            return true;
        }
    }

    public KafkaServerSource() {
        super("kafka-server", Config.class, "Lets Kafka clients produce to streams, and consume them in groups.");
    }

    @Override
    public Acceptor create(SourceContext source, Config config) {
        Broker broker = new Broker(source, config.trustHeaders(), config.joinDelay());
        return (channel, lane) -> broker.accept(channel, lane, advertised(config, channel.localAddress()));
    }

    private static Address advertised(Config config, InetSocketAddress reached) {
        String host = config.listen().host();
        return config.advertise() != null
                ? config.advertise()
                : new Address(
                        isWildcard(host) ? NetUtil.toAddressString(reached.getAddress()) : host, reached.getPort());
    }

    private static boolean isWildcard(String host) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
        return address != null && address.isAnyLocalAddress();
    }
}
