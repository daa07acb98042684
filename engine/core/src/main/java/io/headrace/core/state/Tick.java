package io.headrace.core.state;

import io.headrace.engine.Names;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;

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

    public static Tick of(RecordView record) {
        byte[] json = new byte[record.payloadLength()];
        record.bytes().getBytes(record.payloadOffset(), json);
        StoredDocument stored = StoredDocument.decode("The tick at sequence " + record.seq(), json);
        return new Tick(stored.whole("sinceMicros"), stored.flag("closesAll"));
    }

    /** {@code flowKey} is the id that the flow had first. */
    public FlowRecord asRecord(String flowKey) {
        byte[] json = StoredDocument.encode(Documents.object("sinceMicros", sinceMicros, "closesAll", closesAll));
        return new FlowRecord(Route.NONE).loadJson(0, 0, Names.tickStream(flowKey), flowKey, json);
    }
}
