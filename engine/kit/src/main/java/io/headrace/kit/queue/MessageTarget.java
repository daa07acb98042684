package io.headrace.kit.queue;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Value;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends records to a broker as messages, and only then commits its position, so that each arrives at least once. */
public final class MessageTarget implements Target.Recovering, Target.Paced, Target.Timed {
    /** The attribute that is the same in every copy of a message. */
    public static final String ID = "headrace.id";

    /** With the batch size, this bounds what a crash repeats. */
    private static final int FULL_CHARS = 1 << 20;

    private static final FieldPath TEXT = FieldPath.parse("/text");

    /** What a message's body holds. */
    public enum MessageBody {
        JSON,
        TEXT
    }

    /** How records become messages. */
    public record SendOptions(
            @Setting(doc = "What each message holds: the record, or its field /text.", fallback = "json")
            MessageBody format,

            @Setting(
                    doc = "Whether messages carry the record's attributes. They always carry its change headers.",
                    fallback = "true")
            boolean attributes,

            @Setting(
                    doc = "The records after which it commits. A batch never waits to fill.",
                    fallback = "1000",
                    min = "1",
                    max = "100000")
            int batchSize)
            implements Inlined {}

    private final Value scratch = new Value();
    private final TargetContext context;
    private final SendOptions options;
    private final Remote broker;
    private final Callable<Outlet> connect;
    private @Nullable Outlet outlet;
    private String idPrefix = "";
    private int messages;
    private long chars;
    private boolean hasSent;

    public MessageTarget(TargetContext context, SendOptions options, Remote broker, Callable<Outlet> connect) {
        this.context = context;
        this.options = options;
        this.broker = broker;
        this.connect = connect;
    }

    /** Checks that a record makes a message, and says where {@code place} would send it. */
    public static Function<FlowRecord, Map<String, Object>> destination(
            SendOptions options, Function<FlowRecord, Map<String, Object>> place) {
        Value scratch = new Value();
        return record -> {
            var unused = body(record, options, scratch);
            return place.apply(record);
        };
    }

    @Override
    public @Nullable Progress stored() {
        return context.committed();
    }

    @Override
    public void recover() throws IOException {
        outlet = broker.call(connect);
        Optional.ofNullable(stored()).ifPresent(this::identify);
    }

    @Override
    public void write(FlowRecord record) throws IOException {
        String body = body(record, options, scratch);
        Map<String, String> attributes = options.attributes() ? record.allAttributes() : new LinkedHashMap<>();
        for (ChangeHeader header : ChangeHeader.values()) {
            String text = header.of(record);
            if (text != null && !text.isEmpty()) {
                attributes.put(header.name(), text);
            }
        }
        // The time tells this record from one that had its position before the journal was restored.
        attributes.put(
                ID,
                idPrefix + record.position() + record.part() + "@"
                        + record.receivedAt().micros());
        broker.run(() -> requireNonNull(outlet).add(record, body, attributes));
        messages++;
        chars += body.length();
    }

    @Override
    public boolean isFull() {
        return messages >= options.batchSize() || chars >= FULL_CHARS;
    }

    @Override
    public List<Refusal> flush() throws IOException {
        if (messages == 0) {
            return List.of();
        }
        List<Refusal> refusals = broker.call(requireNonNull(outlet)::send);
        messages = 0;
        chars = 0;
        hasSent = true;
        return refusals;
    }

    @Override
    public boolean onTime(long nowNanos) {
        return hasSent;
    }

    @Override
    public long nanosUntilTime(long nowNanos) {
        return Long.MAX_VALUE; // Only a flush makes a commit due.
    }

    @Override
    public Duration commitInterval() {
        return Duration.ZERO;
    }

    @Override
    public void commit(Progress through, boolean last) throws IOException {
        context.commit(through);
        identify(through);
        hasSent = false;
    }

    @Override
    public void close() {
        Outlet open = outlet;
        Remote.close(open == null ? null : open::close);
    }

    private void identify(Progress progress) {
        idPrefix = String.join(
                "/", progress.journal(), context.flowIds().get(0), context.id(), "" + progress.generation(), "");
    }

    private static String body(FlowRecord record, SendOptions options, Value scratch) {
        if (options.format() == MessageBody.JSON) {
            return record.fields().json().toString();
        }
        if (!record.fields().get(TEXT, scratch) || scratch.isNull()) {
            throw new RecordFault(
                    "TEXT_MISSING",
                    "The record has no field /text. Set it in an expression stage, or use format: json.");
        }
        return scratch.stringAsWritten();
    }
}
