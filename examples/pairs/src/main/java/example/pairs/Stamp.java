package example.pairs;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Value;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** The stage {@code stamp}, which uses its context's clock, counters and events. */
public final class Stamp extends Described<Stamp.Config> implements StageType<Stamp.Config> {
    /** The stage's keys in the config. */
    public record Config(
            @Setting(doc = "The field to put the time in.") FieldPath field) {}

    public Stamp() {
        super("stamp", Config.class, "Sets a field to the present time, and reports a value that this replaces.");
    }

    @Override
    public Needs needs(Config config) {
        return new Needs(0, true); // Any number of threads may run the stage, and it writes events.
    }

    @Override
    public Stage create(Config config, Route route) {
        Value value = new Value();
        return new Stage() {
            private StageContext context;
            private LongAdder stamped;

            @Override
            public void open(StageContext given) {
                context = given;
                stamped = context.counter("stamp_records_total", "Records that were stamped.");
            }

            @Override
            public void onRecord(FlowRecord record, Output out) {
                if (record.fields().get(config.field(), value)) {
                    context.event("stamp-replaced", 1, Map.of("old", value.string()));
                }
                record.fields().set(config.field(), value.set(context.clock().millis()));
                stamped.increment();
                out.emit(record);
            }
        };
    }
}
