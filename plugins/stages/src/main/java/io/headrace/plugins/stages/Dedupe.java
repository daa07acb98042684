package io.headrace.plugins.stages;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.Lane;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.expression.Expression;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Passes the first record of each key. The state holds that record's sequence under the key, until the key expires. */
public final class Dedupe extends BuiltIn<Dedupe.Config> {
    /** The config of a {@code dedupe} stage. */
    public record Config(
            @Setting(doc = "What makes two records the same: one expression, or a list of them.")
            List<Expression> key,

            @Setting(
                    doc = "How long a key is remembered after the journal received its first record.",
                    min = "1ms",
                    max = "36500d")
            Duration within,

            @Setting(doc = "The lane for the repeats. Left out, they are dropped.", optional = true) @Nullable
            String repeats) {
        public Config {
            KeyText.require("key", key);
        }
    }

    public Dedupe() {
        super("dedupe", Config.class, "Passes the first record of each key, and drops or sets aside the repeats.");
    }

    @Override
    public Optional<StateSpec> state(Config config) {
        return Optional.of(new StateSpec(
                KeyText.shapeOf(config.key()),
                List.of(),
                false,
                (key, value, sought) ->
                        sought.hasSeq(OrderedBytes.getLong(value, 0)) || KeyText.isSought(key, 0, sought)));
    }

    @Override
    public Lanes lanes(Config config) {
        return new Lanes(List.of(), Stream.ofNullable(config.repeats()).toList());
    }

    @Override
    public Stage create(Config config, Route route) {
        KeyText keyText = new KeyText(config.key());
        long withinMicros = TimeUnit.MICROSECONDS.convert(config.within());
        TextBuffer key = new TextBuffer();
        TextBuffer value = new TextBuffer();
        return new Stage() {
            private @Nullable KeyedState state;
            private @Nullable Lane repeats;
            private LongAdder repeated = new LongAdder();

            @Override
            public void open(StageContext context) {
                state = context.state();
                repeats = config.repeats() == null ? null : context.lane(config.repeats());
                repeated = context.counter("headrace_dedupe_repeats_total", "Records whose key had been seen.");
            }

            @Override
            public void onRecord(FlowRecord record, Output out) {
                if (!keyText.append(record, key.clear())) {
                    throw new RecordFault(
                            "KEY_MISSING",
                            "The record's key " + config.key()
                                    + " is null. Give it a key, or let such records pass the stage by with 'when'.");
                }
                KeyedState seen = requireNonNull(state);
                if (!seen.get(key, value)) {
                    long sinceMicros = Math.max(seen.now(), record.receivedAt().micros());
                    seen.put(key, OrderedBytes.appendLong(value, record.seq()), sinceMicros + withinMicros);
                    out.emit(record);
                    return;
                }
                repeated.increment();
                if (repeats != null) {
                    out.emit(repeats.admit(record));
                }
            }
        };
    }
}
