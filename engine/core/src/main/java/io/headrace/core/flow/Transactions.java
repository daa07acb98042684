package io.headrace.core.flow;

import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import java.util.HashSet;
import java.util.Set;

/** Follows where the source transactions in a flow's input begin and end. For one thread. */
final class Transactions {
    private final Set<String> open = new HashSet<>();
    private long lastWholeSeq;

    /** Tracks the next input record. A redriven record counts as outside any transaction. */
    void note(FlowRecord input) {
        if (input.attributes().isContinued() && input.position() == input.seq()) {
            lastWholeSeq = open.isEmpty() ? input.position() - 1 : lastWholeSeq;
            open.add(key(input));
        } else if (!open.isEmpty() && input.position() == input.seq()) {
            open.remove(key(input));
        }
    }

    /** Tracks a notice about a table in this stream. */
    void noteNotice(FlowRecord notice, String stream) {
        String place = notice.ownHeaders().get(ChangeHeader.NOTICE_PLACE);
        if ("more".equals(place)) {
            lastWholeSeq = open.isEmpty() ? notice.position() - 1 : lastWholeSeq;
            open.add(notice.source() + "/" + stream);
        } else if (place != null) {
            open.remove(notice.source() + "/" + stream);
        }
    }

    boolean isOpen() {
        return !open.isEmpty();
    }

    /** While a transaction is open, the last sequence at which none was. */
    long lastWholeSeq() {
        return lastWholeSeq;
    }

    @Override
    public String toString() {
        return String.join(", ", open);
    }

    private static String key(FlowRecord input) {
        return input.source() + "/" + input.stream();
    }
}
