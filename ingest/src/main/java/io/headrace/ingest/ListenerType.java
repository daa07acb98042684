package io.headrace.ingest;

import io.headrace.engine.config.ByteSize;
import io.headrace.engine.source.SourceType;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.kit.config.Address;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A kind of source that listens on a socket.
 *
 * @param <C> its config record
 */
public interface ListenerType<C extends ListenerType.Config> extends SourceType<C> {
    String TLS_DOC = "With this section, the listener speaks only TLS.";
    String ANONYMOUS_DOC = "Whether senders need no token here even though the config has tokens.";

    /** What every listener's config has. */
    interface Config {
        Address listen();

        @Nullable
        TlsSettings tls();

        boolean anonymous();

        /** Whether clients can read records here, so that it needs tokens unless it is on loopback. */
        default boolean servesRecords() {
            return false;
        }
    }

    /** Sets up the pipeline of each new connection. */
    @FunctionalInterface
    interface Acceptor {
        void accept(SocketChannel channel, LoopTools lane);
    }

    /** Makes the handler of a UDP socket. It must close the socket after {@link Connection.Signal#DRAIN}. */
    @FunctionalInterface
    interface Receiver {
        ChannelHandler create(Channel socket, LoopTools lane, DatagramDrops drops);
    }

    /** How a source takes UDP on the port that it listens on. */
    record Datagrams(ByteSize receiveBuffer, Receiver receiver) {}

    Acceptor create(SourceContext source, C config);

    /** Null if the source takes no UDP. */
    default @Nullable Datagrams datagrams(SourceContext source, C config) {
        return null;
    }

    /** Binds the address for a moment. A port that is taken is no failure, since this very config may be running. */
    @Override
    default Optional<String> probe(C config) throws IOException {
        InetSocketAddress address =
                new InetSocketAddress(config.listen().host(), config.listen().port());
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(address);
            return Optional.of(config.listen() + " is free");
        } catch (SocketException e) {
            if (String.valueOf(e.getMessage()).contains("in use")) {
                return Optional.of(config.listen() + " is in use, which is right only if this config is running");
            }
            throw new IOException(
                    "cannot listen on " + config.listen() + ": " + e.getMessage()
                            + ". Choose an address of this machine, and a port that this user may open.",
                    e);
        }
    }
}
