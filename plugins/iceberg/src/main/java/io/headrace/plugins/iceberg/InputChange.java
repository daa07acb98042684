package io.headrace.plugins.iceberg;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.JsonCursor;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the input record says of itself before any stage. It is reused for each record. */
final class InputChange {
    /** Null for a record that is no change of a named table. */
    @Nullable
    Origin origin;

    Target.Replica.Passage passage = Target.Replica.Passage.WHOLE;
    Operation operation = Operation.INSERT;

    /** Whether the record is a row of a captured table's load, or the truncate that opens one. */
    boolean isOfLoad;

    /** Whether it is an update that lacks columns of its table, in a flow that may have kept the row's earlier versions out. */
    boolean mayLackValues;

    /** The position of the first record of its source transaction. */
    long transactionSeq;

    private final Map<String, Long> openTransactions = new HashMap<>();
    private final JsonCursor cursor = new JsonCursor();
    private final Value scratch = new Value();
    private final Addressing addressing;
    private final TargetContext context;
    private String source = "";
    private boolean isCapturing;

    InputChange(Addressing addressing, TargetContext context) {
        this.addressing = addressing;
        this.context = context;
    }

    void read(FlowRecord received, Target.Replica.Passage through) {
        passage = through;
        origin = null;
        if (received.attributes().isChange()) {
            if (!received.source().equals(source)) {
                source = received.source();
                isCapturing = context.isCapturing(source);
            }
            origin = originOf(received);
        }
        if (origin == null) {
            operation = Operation.INSERT;
            isOfLoad = false;
            mayLackValues = false;
            return;
        }
        operation = Operation.of(received, scratch);
        isOfLoad = (operation == Operation.LOAD
                        || (operation == Operation.TRUNCATE
                                && received.ownHeaders().get(ChangeHeader.Q_H_STREAM_POSITION.storedName()) == null))
                && isCapturing;
        mayLackValues = operation == Operation.UPDATE
                && through != Target.Replica.Passage.WHOLE
                && isCapturing
                && fieldCount(received)
                        < addressing.read(received, true).layout().types().size();
        Long start = received.attributes().isContinued()
                ? openTransactions.putIfAbsent(received.stream(), received.position())
                : openTransactions.remove(received.stream());
        transactionSeq = start != null ? start : received.position();
    }

    /** Whether the input comes straight from a CDC source. */
    boolean isCaptured() {
        return origin != null && isCapturing;
    }

    /** Whether the records that are made of the input have its attributes. */
    boolean isAsCaptured() {
        return isCaptured() && passage != Target.Replica.Passage.MAPPED;
    }

    private @Nullable Origin originOf(FlowRecord received) {
        try {
            return addressing.read(received, isCapturing).origin();
        } catch (RecordFault reportedByTheWrite) {
            return null;
        }
    }

    private int fieldCount(FlowRecord received) {
        int count = 0;
        for (cursor.wrap(received.fields()).open(); cursor.isMap() && cursor.next() != null; ) {
            count++;
        }
        return count;
    }
}
