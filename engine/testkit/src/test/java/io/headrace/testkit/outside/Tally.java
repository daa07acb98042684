package io.headrace.testkit.outside;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** A stage that uses all of its context. It counts records, notes the time on each, and writes an event for each. */
final class Tally extends Described<Tally.Config> implements StageType<Tally.Config> {
    /** The config of a {@code tally} stage. */
    public record Config(
            @Setting(doc = "The attribute for the time.", fallback = "seenAt")
            String attribute,

            @Setting(doc = "The longest record.", fallback = "100", min = "1")
            int longest) {}

    Tally() {
        super("tally", Config.class, "Counts records.");
    }

    @Override
    public Needs needs(Config config) {
        return new Needs(0, true);
    }

    @Override
    public Stage create(Config config, Route route) {
        return new Stage() {
            private StageContext context;
            private LongAdder seen;

            @Override
            public void open(StageContext given) {
                context = given;
                seen = context.counter("tally_seen_total", "Records seen.");
            }

            @Override
            public void onRecord(FlowRecord record, Output out) {
                seen.increment();
                if (record.payloadLength() > config.longest()) {
                    throw new RecordFault("TOO_LONG", "The record is too long.");
                }
                record.attributes()
                        .put(config.attribute(), context.clock().instant().toString());
                context.event("seen", 2, Map.of("json", record.fields().json().toString()));
                out.emit(record);
            }
        };
    }
}
