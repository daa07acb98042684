package io.headrace.core.flow;

import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Follows where the source transactions in a flow's input begin and end. For one thread. */
final class Transactions {
    /** The open transactions' sources and streams, by turns. There is rarely more than one. */
    private final List<String> open = new ArrayList<>();

    private long lastWholeSeq;

    /** Tracks the next input record. A redriven record counts as outside any transaction. */
    void note(FlowRecord input) {
        if (input.position() == input.seq()) {
            note(input, input.stream(), input.attributes().isContinued());
        }
    }

    /** Tracks a notice about a table in this stream. */
    void noteNotice(FlowRecord notice, String stream) {
        String place = notice.ownHeaders().get(ChangeHeader.NOTICE_PLACE);
        if (place != null) {
            note(notice, stream, place.equals("more"));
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
        return IntStream.range(0, open.size() / 2)
                .mapToObj(i -> open.get(2 * i) + "/" + open.get(2 * i + 1))
                .collect(Collectors.joining(", "));
    }

    private void note(FlowRecord input, String stream, boolean isContinued) {
        int at = 0;
        while (at < open.size()
                && !(open.get(at).equals(input.source()) && open.get(at + 1).equals(stream))) {
            at += 2;
        }
        if (isContinued && at == open.size()) {
            lastWholeSeq = open.isEmpty() ? input.position() - 1 : lastWholeSeq;
            open.add(input.source());
            open.add(stream);
        } else if (!isContinued && at < open.size()) {
            open.remove(at);
            open.remove(at);
        }
    }
}
