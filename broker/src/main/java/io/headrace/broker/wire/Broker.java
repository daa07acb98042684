package io.headrace.broker.wire;

import io.headrace.broker.fetch.Readers;
import io.headrace.broker.group.Coordinator;
import io.headrace.broker.records.BatchReader;
import io.headrace.broker.records.NameRule;
import io.headrace.core.consumer.Consumers;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.LoopTools;
import io.headrace.ingest.SourceContext;
import io.headrace.kit.config.Address;
import io.headrace.plugins.kafka.HeaderReader;
import io.netty.channel.socket.SocketChannel;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the connections of one listener share. Safe for any thread. */
public final class Broker {
    /** The one broker's node id. */
    static final int NODE = 1;

    private static final Logger LOG = LoggerFactory.getLogger(Broker.class);
    private static final long WARNING_GAP_NANOS = TimeUnit.SECONDS.toNanos(10);

    final SourceContext source;
    final Consumers consumers;
    final Readers readers;
    final Calls calls;
    final ThreadLocal<BatchReader> batchReaders;

    private final NameRule admitted;
    private final boolean trustHeaders;
    private volatile long warnedNanos = System.nanoTime() - WARNING_GAP_NANOS;

    public Broker(SourceContext source, boolean trustHeaders, Duration joinDelay) {
        this.source = source;
        this.trustHeaders = trustHeaders;
        this.admitted = new NameRule(name -> HeaderReader.admits(name, trustHeaders));
        this.consumers = source.consumers();
        this.readers = source.shared(Readers.class, () -> new Readers(consumers, source.pool(), source.journalId()));
        this.batchReaders =
                ThreadLocal.withInitial(() -> new BatchReader(source.id(), source.limits(), this::isAdmitted));
        Coordinator coordinator = source.shared(Coordinator.class, () -> new Coordinator(consumers.groups));
        this.calls = new Calls(
                new TopicCalls(consumers.partitions, source.journalId(), readers.slowThread()),
                new MemberCalls(coordinator, consumers.groups, joinDelay),
                new OffsetCalls(coordinator, consumers),
                new SeekCalls(consumers, readers),
                new GroupCalls(coordinator, consumers.groups));
        consumers.noteServed();
    }

    /** {@code advertised} is the address that this client is told to use. */
    public void accept(SocketChannel channel, LoopTools lane, Address advertised) {
        channel.pipeline().addLast(new KafkaConnection(channel, this, lane, advertised));
    }

    /** The protocol has no way to tell a client why it is cut off, so the log does. Clients reconnect at once, so it does so only now and then. */
    void noteCutOff(String host, HeadraceException reason) {
        source.countRefusal(reason.code());
        if (System.nanoTime() - warnedNanos >= WARNING_GAP_NANOS) {
            warnedNanos = System.nanoTime();
            LOG.warn("Source '{}' closed a connection from {}: {}", source.id(), host, reason.getMessage());
        }
    }

    private boolean isAdmitted(String header) {
        // A reload may add to the obeyed, so that answer is not remembered.
        return admitted.test(header)
                && (trustHeaders || !source.obeyedAttributes().contains(header.toLowerCase(Locale.ROOT)));
    }
}
