package io.headrace.kit.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.Value;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A compiled expression, for one thread. A result is valid until the next evaluation or change to the record. */
public final class Evaluator {
    private static final long MICROS_PER_SECOND = 1_000_000;

    private final String text;
    private final ExpressionNode root;
    private @Nullable FlowRecord record;
    private @Nullable VisitedField field;
    private String newField = "";
    private List<? extends VisitedField> group = List.of();
    private ZoneId zone = ZoneOffset.UTC;
    private boolean nowIsReceiveTime;
    private long micros;
    private long uuids;
    private long localSecond = Long.MIN_VALUE;
    private LocalDateTime local = LocalDateTime.MIN;

    Evaluator(String text, ExpressionNode root) {
        this.text = text;
        this.root = root;
    }

    /** Configures it for directory templates: times are in this zone, and {@code time:now()} is the receive time. */
    public Evaluator forLayout(ZoneId timeZone) {
        zone = timeZone;
        nowIsReceiveTime = true;
        return this;
    }

    /** Configures it for {@link Subject#NEW_FIELD}, with the name of the field that it sets. */
    public Evaluator forNewField(String name) {
        newField = name;
        return this;
    }

    /** Evaluates it for {@link Subject#FIELD}. A fault names the field. */
    public Value evaluate(FlowRecord current, VisitedField visited) {
        field = visited;
        try {
            return evaluate(current);
        } finally {
            field = null;
        }
    }

    /** Evaluates it for {@link Subject#GROUP}. */
    public Value evaluate(FlowRecord current, List<? extends VisitedField> fields) {
        group = fields;
        try {
            return evaluate(current);
        } finally {
            group = List.of();
        }
    }

    /** Evaluates it with the receive time for time parts such as {@code YYYY()}. Throws a {@link RecordFault}. */
    public Value evaluate(FlowRecord current) {
        return evaluateAt(current, current.receivedAt().micros());
    }

    public Value evaluateAt(FlowRecord current, long timeMicros) {
        record = current;
        micros = timeMicros;
        try {
            return root.evaluate(this);
        } catch (RuntimeException | StackOverflowError e) {
            throw explained(e);
        }
    }

    public boolean test(FlowRecord current) {
        Value value = evaluate(current);
        try {
            return value.bool();
        } catch (RecordFault fault) {
            throw explained(fault);
        }
    }

    /** Tests it for {@link Subject#FIELD}. A fault names the field. */
    public boolean test(FlowRecord current, VisitedField visited) {
        field = visited;
        try {
            return test(current);
        } finally {
            field = null;
        }
    }

    VisitedField field() {
        return requireNonNull(field);
    }

    String fieldName() {
        return field == null ? newField : field.name();
    }

    List<? extends VisitedField> group() {
        return group;
    }

    FlowRecord record() {
        return requireNonNull(record);
    }

    ZoneId zone() {
        return zone;
    }

    Instant now() {
        return nowIsReceiveTime || record().route().isTest()
                ? record().receivedAt().instant()
                : Instant.now();
    }

    /** A random UUID. In a test it follows from the record's path through the flow, and from how many came before. */
    String uuid() {
        FlowRecord current = record();
        return (current.route().isTest()
                        ? UUID.nameUUIDFromBytes(
                                (current.position() + current.part() + current.stagesPath() + newField + text + uuids++)
                                        .getBytes(UTF_8))
                        : UUID.randomUUID())
                .toString();
    }

    /** The time that {@code YYYY()} and the other time parts read, to the second. */
    LocalDateTime localTime() {
        long second = Math.floorDiv(micros, MICROS_PER_SECOND);
        if (second != localSecond) {
            local = LocalDateTime.ofInstant(Instant.ofEpochSecond(second), zone);
            localSecond = second;
        }
        return local;
    }

    long millisOfSecond() {
        return Math.floorMod(micros, MICROS_PER_SECOND) / 1000;
    }

    private RecordFault explained(Throwable failure) {
        if (failure instanceof RecordFault limit && limit.code().equals(ErrorCode.RECORD_TOO_LARGE.name())) {
            return limit;
        }
        boolean speaksForItself = failure.getMessage() != null && !(failure instanceof NullPointerException);
        String cause =
                speaksForItself ? failure.getMessage() : RecordFault.of(failure).getMessage();
        return RecordFault.evaluation(
                "In " + Names.quote(text) + (field == null ? "" : " for " + field.path()) + ": " + cause);
    }
}
