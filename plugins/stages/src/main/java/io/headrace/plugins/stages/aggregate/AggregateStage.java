package io.headrace.plugins.stages.aggregate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.Lane;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.plugins.stages.Times;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts records into windows. Its clock follows the records' times, less the lateness, and a window's timer emits the window. */
final class AggregateStage implements Stage.Stateful {
    /** No time zone puts a true time further ahead of its receipt than this. */
    private static final long MOST_AHEAD_MICROS = TimeUnit.DAYS.toMicros(1);

    /** Milliseconds since 1970 that {@link Times} would take as such, and that need no parsing. */
    private static final long LEAST_MILLIS = 10_000_000_000L;

    private static final long MOST_MILLIS = 9_999_999_999_999L;
    private static final FieldPath START = FieldPath.ROOT.child(Aggregate.START);
    private static final FieldPath END = FieldPath.ROOT.child(Aggregate.END);

    private final Aggregate.Config config;
    private final @Nullable Evaluator time;
    private final Times times = Times.standard();
    private final long latenessMicros;
    private final GroupKey group;
    private final FlowRecord result;
    private final Value bound = new Value();

    /** The first fields of the results for the last window. Formatting them for each group would take a tenth of the stage's time. */
    private final Fields bounds = new Fields();

    private Windowing.@Nullable Span lastSpan;
    private @Nullable Opened opened;

    private record Opened(
            KeyedState state,
            Windows windows,
            Windowing windowing,
            @Nullable Lane late,
            LongAdder lateRecords) {}

    AggregateStage(Aggregate.Config config, Route route) {
        this.config = config;
        this.time = config.time() == null ? null : config.time().compile();
        this.latenessMicros = time == null ? 0 : micros(config.lateness());
        this.group = new GroupKey(config.by());
        this.result = new FlowRecord(route);
    }

    @Override
    public void open(StageContext context) {
        KeyedState state = context.state();
        Windows windows = new Windows(config, group, state);
        Duration window = config.window();
        opened = new Opened(
                state,
                windows,
                window == null
                        ? new SessionWindowing(micros(requireNonNull(config.session())), windows, group, state)
                        : new FixedWindowing(
                                micros(window), micros(requireNonNullElse(config.slide(), window)), windows, state),
                config.late() == null ? null : context.lane(config.late()),
                context.counter("headrace_aggregate_late_total", "Records that came after their window had closed."));
    }

    @Override
    public void onRecord(FlowRecord record, Output out) {
        Opened stage = requireNonNull(opened);
        long receivedMicros = record.receivedAt().micros();
        long micros = time == null
                ? Math.max(receivedMicros, stage.state.now())
                : timeOf(time.evaluate(record), receivedMicros);
        group.read(record);
        stage.windows.sample(record);
        boolean isCounted = stage.windowing.add(micros);
        // A sender whose clock is ahead must not make the other senders' records late.
        stage.state.advanceTo(Math.min(micros, receivedMicros) - latenessMicros);
        if (isCounted) {
            return;
        }
        stage.lateRecords.increment();
        if (stage.late == null) {
            throw new RecordFault(
                    "RECORD_LATE",
                    "The record's time is %s, and the windows that end by %s have closed. Raise lateness and rewind the flow, or name a lane for such records with 'late'."
                            .formatted(instant(micros), instant(stage.state.now())));
        }
        out.emit(stage.late.admit(record));
    }

    @Override
    public void onTimer(TextBuffer key, long micros, FlowRecord cause, Output out) {
        Opened stage = requireNonNull(opened);
        long id = OrderedBytes.getLong(key, group.read(key));
        Windowing.Span span = stage.windowing.end(id, micros);
        if (span != null) {
            if (!span.equals(lastSpan)) {
                lastSpan = span;
                bounds.rebuild().append("{}");
                bounds.set(START, bound.set(instant(span.start())));
                bounds.set(END, bound.set(instant(span.end())));
            }
            Fields fields = result.derive(cause, 0);
            fields.rebuild().append(bounds.json());
            fields.setType(START, FieldType.DATETIME);
            fields.setType(END, FieldType.DATETIME);
            group.writeTo(fields);
            stage.windows.close(id, fields);
            out.emitDerived(result);
        }
    }

    private long timeOf(Value value, long receivedMicros) {
        long micros;
        try {
            micros = value.kind() == Value.Kind.WHOLE && value.whole() >= LEAST_MILLIS && value.whole() <= MOST_MILLIS
                    ? TimeUnit.MILLISECONDS.toMicros(value.whole())
                    : JournalTime.micros(times.read(value).toInstant());
        } catch (DateTimeException | ArithmeticException e) {
            throw new RecordFault(
                    "TIME_INVALID",
                    value.isNot("a time").getMessage()
                            + " Give a date and time, ISO 8601 text or milliseconds since 1970. A convert stage makes one from other forms.");
        }
        if (micros > receivedMicros + MOST_AHEAD_MICROS) {
            throw new RecordFault(
                    "TIME_INVALID",
                    "The record's time is " + instant(micros)
                            + ", which is over a day after it was received. Check the sender's clock, and the time's unit.");
        }
        return micros;
    }

    private static long micros(Duration duration) {
        return TimeUnit.MICROSECONDS.convert(duration);
    }

    private static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
