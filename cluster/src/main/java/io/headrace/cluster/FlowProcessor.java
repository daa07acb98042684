package io.headrace.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.ClusterType;
import io.headrace.core.config.FlowLanes;
import io.headrace.core.config.OnError;
import io.headrace.core.config.StepConfig;
import io.headrace.core.config.TargetConfig;
import io.headrace.core.source.Markers;
import io.headrace.core.stage.Chain;
import io.headrace.core.stage.Gate;
import io.headrace.core.stage.RecordFailure;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.plugins.kafka.HeaderWriter;
import io.headrace.plugins.kafka.Incoming;
import io.headrace.plugins.kafka.KafkaTargetType;
import io.headrace.plugins.kafka.Origin;
import io.headrace.plugins.kafka.Outgoing;
import io.headrace.plugins.kafka.TopicRules;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** Runs a flow's stages and targets on the messages of one task. What it forwards is in the transaction of their offsets. */
final class FlowProcessor extends ContextualProcessor<byte[], byte[], byte[], FlowProcessor.Sending>
        implements Chain.RecordSink {
    /** A message on its way out. Without a key it goes by its input's partition, which keeps the order. */
    @SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
    record Sending(String topic, int inputPartition, byte[] value) {}

    private record ClusterLane(TargetConfig config, Gate gate, Outgoing outgoing, LongAdder written) {}

    private static final AttributeName ORIGIN = new AttributeName(Origin.HEADER);

    private final HeaderWriter headers = new HeaderWriter(null, name -> true);
    private final HeaderMap noneShared = new HeaderMap();
    private final Value scratch = new Value();
    private final KafkaCluster.Config config;
    private final ClusterType.Job job;
    private final Runnable onProgress;
    private final Route route;
    private final FlowRecord record;
    private final Incoming incoming;
    private final TopicRules rules;
    private final Chain chain;
    private final List<ClusterLane> lanes;
    private ConsumerRecord<byte[], byte[]> message = new ConsumerRecord<>("", 0, 0, null, null);
    private Item item = new Item();

    FlowProcessor(KafkaCluster.Config config, ClusterType.Job job, Route route, Admin admin, Runnable onProgress) {
        this.config = config;
        this.job = job;
        this.onProgress = onProgress;
        this.route = route;
        this.record = new FlowRecord(route);
        this.incoming = new Incoming(config.subscription(), job.limits());
        this.rules = new TopicRules(admin, config.subscription().brokers());
        this.lanes = job.flow().targets().stream()
                .map(target -> new ClusterLane(
                        target,
                        new Gate(new FlowLanes(job.flow()), target),
                        new Outgoing((KafkaTargetType.Config) target.component().config(), rules, null),
                        job.metrics()
                                .counter(
                                        "headrace_flow_records_total",
                                        "Records handed to a target, retries included.",
                                        "flow",
                                        job.id(),
                                        "target",
                                        target.name())))
                .toList();
        this.chain = new Chain(job.flow(), route, job.limits(), this);
        List.of(OnError.values()).forEach(this::failures); // They start at 0, so that Prometheus sees their first rise.
    }

    @Override
    public void process(Record<byte[], byte[]> input) {
        RecordMetadata place = context().recordMetadata().orElseThrow();
        message = new ConsumerRecord<>(
                place.topic(),
                place.partition(),
                place.offset(),
                input.timestamp(),
                TimestampType.CREATE_TIME,
                -1,
                -1,
                input.key(),
                input.value(),
                input.headers(),
                Optional.empty());
        try {
            for (Item each : incoming.read(message)) {
                item = each;
                take();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        onProgress.run();
    }

    @Override
    public void accept(FlowRecord result) {
        for (ClusterLane lane : lanes) {
            try {
                if (lane.gate().admits(result)) {
                    forward(lane.outgoing().write(result, topic -> message.partition()));
                    lane.written().increment();
                }
            } catch (RecordFault fault) {
                fail(result.part(), lane.config(), fault, List.of(lane));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public void reject(String part, StepConfig stage, RecordFault fault) {
        fail(part, stage, fault, lanes);
    }

    @Override
    public void event(StepConfig stage, FlowRecord event) {
        report(config.eventTopic(job.id()), event, json(event));
    }

    @Override
    public LongAdder counter(StepConfig stage, String name, String help) {
        return job.metrics().counter(name, help, "flow", job.id(), "stage", stage.name());
    }

    @Override
    public boolean delivers() {
        return true;
    }

    @Override
    public void close() {
        chain.close();
    }

    private void take() {
        HeadraceException fault = item.fault;
        if (item.role == Item.Role.MARKER) {
            Markers.count(item, job.metrics(), job.id());
        } else if (fault != null) {
            failures(OnError.KEEP).increment();
            ErrorAttribute.describe(
                    load(record).attributes()::put,
                    job.id(),
                    job.id(),
                    fault.code().name(),
                    Incoming.placeOf(message) + ": " + fault.getMessage(),
                    System.currentTimeMillis());
            report(config.errorTopic(job.id()), record, requireNonNullElse(message.value(), new byte[0]));
        } else if (item.role == Item.Role.EVENT) {
            report(config.eventTopic(job.id()), load(record), json(record));
        } else {
            chain.run(load(record));
        }
    }

    /** A record from a Headrace node has the sequence and time that it had there. Any other has its offset and timestamp. */
    private FlowRecord load(FlowRecord into) {
        // Item.load would set the time to 0, and so make the record format its time anew for every message.
        into.attributes().wrap(noneShared, item.own());
        into.wrapPayload(item.kind, item.value.view(), 0, item.value.length());
        item.shared.forEach(into.attributes()::put);
        Origin origin = item.fault != null || into.attribute(ORIGIN, scratch).isNull()
                ? new Origin(
                        Origin.OriginKind.PLAIN,
                        message.offset(),
                        1000 * message.timestamp(),
                        message.topic(),
                        job.id())
                : Origin.parse(scratch.string());
        return into.identify(origin.seq(), origin.micros(), origin.stream(), origin.source())
                .trace(origin.seq(), "", 0);
    }

    private void fail(String part, StepConfig step, RecordFault fault, List<ClusterLane> deprived) {
        OnError outcome = step.outcomeOf(fault, false);
        failures(outcome).increment();
        if (outcome == OnError.STOP) {
            throw new Stop(Incoming.placeOf(message) + " fails at '" + step.name() + "': " + fault.code() + " - "
                    + fault.getMessage() + " Mend the config, and reload the workers.");
        }
        if (outcome == OnError.KEEP) {
            FlowRecord received = load(new FlowRecord(route));
            byte[] value = json(received);
            report(
                    config.errorTopic(job.id()),
                    RecordFailure.report(
                            received,
                            part,
                            step,
                            fault,
                            deprived.stream().map(lane -> lane.config().name()).toList(),
                            Instant.now()),
                    value);
        }
    }

    /** Sends an error or event. One that is too large goes without its value, which its topic, partition and offset still lead to. */
    private void report(String topic, FlowRecord about, byte[] value) {
        List<Header> all = headers.write(about);
        forward(new ProducerRecord<>(
                topic,
                null,
                null,
                message.key(),
                rules.check(topic, message.key(), value, all) == null ? value : "null".getBytes(UTF_8),
                all));
    }

    private void forward(ProducerRecord<byte[], byte[]> out) {
        context()
                .forward(new Record<>(
                        out.key(),
                        new Sending(out.topic(), message.partition(), out.value()),
                        System.currentTimeMillis(),
                        out.headers()));
    }

    private LongAdder failures(OnError outcome) {
        return job.metrics()
                .counter(
                        "headrace_flow_errors_total",
                        "Records that failed, retries included.",
                        "flow",
                        job.id(),
                        "outcome",
                        outcome.name().toLowerCase(Locale.ROOT));
    }

    private static byte[] json(FlowRecord record) {
        TextBuffer json = new TextBuffer();
        record.writeValue(json);
        return Arrays.copyOf(json.array(), json.length());
    }
}
