package io.headrace.plugins.kafka;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.FlowRecord;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Commits its position in the transaction of its records. It fences its earlier self before it trusts that position, so a commit
 * whose answer was lost either shows or never will.
 */
final class KafkaTarget implements Target.Recovering, Target.Paced {
    private final KafkaTargetType.Config config;
    private final TargetContext context;

    /** The producer's transactional id, and the position's key. Nodes that run one config differ by their journals. */
    private final String id;

    private final Map<String, Integer> ownPartitions = new HashMap<>();
    private @Nullable Admin admin;
    private @Nullable KafkaSender sender;
    private @Nullable Outgoing outgoing;
    private @Nullable Progress seen;

    KafkaTarget(KafkaTargetType.Config config, TargetContext context) {
        this.config = config;
        this.context = context;
        this.id = String.join(
                "/", "headrace", context.journalId(), context.flowIds().get(0), context.id());
    }

    @Override
    public @Nullable Progress stored() throws IOException {
        try {
            seen = positions().read(false);
            return seen;
        } catch (KafkaException e) {
            throw KafkaClients.failure(config.brokers(), e);
        }
    }

    @Override
    public void recover() throws IOException {
        try {
            positions().createTopic();
            sender = new KafkaSender(config.brokers(), id);
            sender.fence();
            if (!Objects.equals(positions().read(true), seen)) {
                throw new IOException("its last commit has only now shown. It goes on from there.");
            }
            outgoing = new Outgoing(config, new TopicRules(positions().admin(), config.brokers()), context.journalId());
        } catch (KafkaException e) {
            throw KafkaClients.failure(config.brokers(), e);
        }
    }

    @Override
    public void write(FlowRecord record) throws IOException {
        try {
            requireNonNull(sender).send(requireNonNull(outgoing).write(record, this::ownPartition));
        } catch (KafkaException e) {
            throw KafkaClients.failure(config.brokers(), e);
        }
    }

    @Override
    public void commit(Progress through, boolean last) throws IOException {
        try {
            KafkaSender open = requireNonNull(sender);
            if (open.hasUncommitted() || !through.equals(seen)) {
                open.send(positions().message(through));
                open.commit();
                seen = through;
            }
        } catch (KafkaException e) {
            throw KafkaClients.failure(config.brokers(), e);
        }
    }

    @Override
    public Duration commitInterval() {
        return config.commitInterval();
    }

    @Override
    public void close() {
        Optional.ofNullable(sender).ifPresent(KafkaSender::close);
        Optional.ofNullable(admin).ifPresent(open -> open.close(Duration.ZERO));
    }

    private int ownPartition(String topic) {
        Integer known = ownPartitions.get(topic);
        if (known == null) {
            int count = requireNonNull(sender).partitionsOf(topic);
            known = Math.floorMod(context.journalId().hashCode(), count);
            ownPartitions.put(topic, known);
        }
        return known;
    }

    private Positions positions() {
        admin = admin != null ? admin : KafkaClients.admin(config.brokers());
        return new Positions(config.brokers(), admin, id);
    }
}
