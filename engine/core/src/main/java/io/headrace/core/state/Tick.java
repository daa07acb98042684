package io.headrace.core.state;

import io.headrace.core.config.FlowConfig;
import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import java.util.Map;

/**
 * A record that a flow journals for itself when a timer is due and no other record comes. Every later reading of the journal
 * then fires that timer at the same place.
 *
 * @param sinceMicros when the flow began to watch its streams. The time before does not count as quiet, because senders could not
 *     reach a server that was down.
 * @param closesAll whether the stages with clocks of their own fire all their timers
 */
public record Tick(long sinceMicros, boolean closesAll) {
    public static boolean isTick(RecordView record) {
        return record.stream().startsWith(Names.tickStream(""));
    }

    /** An order to close all windows holds only for the config that it was given under, since other windows end elsewhere. */
    public static Tick of(RecordView record, FlowConfig flow) {
        byte[] json = new byte[record.payloadLength()];
        record.bytes().getBytes(record.payloadOffset(), json);
        StoredDocument stored = StoredDocument.decode("The tick at sequence " + record.seq(), json);
        return new Tick(
                stored.whole("sinceMicros"),
                stored.flag("closesAll")
                        && stored.has("feed")
                        && stored.text("feed").equals(feedOf(flow)));
    }

    /** {@code flowKey} is the id that the flow had first. */
    public FlowRecord asRecord(String flowKey, FlowConfig flow) {
        Map<String, Object> document = Documents.object("sinceMicros", sinceMicros, "closesAll", closesAll);
        if (closesAll) {
            document.put("feed", feedOf(flow));
        }
        byte[] json = StoredDocument.encode(document);
        return new FlowRecord(Route.NONE).loadJson(0, 0, Names.tickStream(flowKey), flowKey, json);
    }

    private static String feedOf(FlowConfig flow) {
        return StateSnapshot.feedOf(flow, flow.start());
    }
}
