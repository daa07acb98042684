package io.headrace.ingest;

import io.headrace.engine.source.SourceType;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.kit.config.Address;
import io.netty.channel.socket.SocketChannel;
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
    }

    /** Sets up the pipeline of each new connection. */
    @FunctionalInterface
    interface Acceptor {
        void accept(SocketChannel channel, LoopTools lane);
    }

    Acceptor create(SourceContext source, C config);
}
