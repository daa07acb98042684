package example.pairs;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.time.Duration;
import java.util.Optional;

/** The stage {@code silence}, which uses keyed state and timers. */
public final class Silence extends Described<Silence.Config> implements StageType<Silence.Config> {
    /** The stage's keys in the config. */
    public record Config(
            @Setting(doc = "The field that names a device.") FieldPath field,

            @Setting(doc = "How long a device may send nothing.")
            Duration after) {}

    public Silence() {
        super("silence", Config.class, "Emits a record for each device that has stopped sending.");
    }

    @Override
    public Optional<StateSpec> state(Config config) {
        return Optional.of(new StateSpec(config.field().toString()));
    }

    @Override
    public Stage create(Config config, Route route) {
        Value device = new Value();
        TextBuffer key = new TextBuffer();
        TextBuffer deadline = new TextBuffer();
        FlowRecord alarm = new FlowRecord(route);
        return new Stage.Stateful() {
            private KeyedState state;

            @Override
            public void open(StageContext context) {
                state = context.state();
            }

            @Override
            public void onRecord(FlowRecord record, Output out) {
                record.fields().get(config.field(), device);
                if (state.get(key.clear().append(device.string()), deadline)) {
                    state.cancelTimer(key, OrderedBytes.getLong(deadline, 0));
                }
                long dueMicros = state.now() + config.after().toNanos() / 1000;
                state.put(key, OrderedBytes.appendLong(deadline.clear(), dueMicros));
                state.setTimer(key, dueMicros);
            }

            @Override
            public void onTimer(TextBuffer silent, long micros, FlowRecord cause, Output out) {
                state.remove(silent);
                JsonText.quote(silent.toString(), alarm.derive(cause, 0).rebuild());
                out.emitDerived(alarm);
            }
        };
    }
}
