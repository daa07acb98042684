package io.headrace.core.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Names;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import java.time.InstantSource;

/** Makes event records. */
public final class Events {
    private Events() {}

    /** {@code owner} is the flow or source whose stream it goes to. */
    public static FlowRecord load(
            FlowRecord record, TargetContext.Event event, String owner, String creator, InstantSource clock) {
        record.loadJson(
                0,
                0,
                Names.eventStream(owner),
                creator,
                Documents.write(event.fields()).getBytes(UTF_8));
        record.attributes().put("sdc.event.type", event.type());
        record.attributes().put("sdc.event.version", Integer.toString(event.version()));
        record.attributes().put("sdc.event.creation_timestamp", Long.toString(clock.millis()));
        return record;
    }
}
