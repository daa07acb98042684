package io.headrace.core.erase;

import io.headrace.core.journal.SeqSet;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Evaluator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an erase looks for in the stages' state, which may hold what the journal no longer has. For one thread. */
final class SoughtInState implements StateSpec.Sought {
    /** A number that is compared with, and so is not inside a quoted text or a name. */
    private static final Pattern NUMBER = Pattern.compile("(?:==|\\beq)\\s*(-?\\d+(?:\\.\\d+)?)");

    private final EraseRequest request;
    private final SeqSet removed;
    private final Evaluator where;
    private final List<String> values;

    SoughtInState(EraseRequest request, SeqSet removed) {
        String condition = request.where().expression().toString();
        this.request = request;
        this.removed = removed;
        this.where = request.where().compile();
        // In a condition such as "is not x", the value is the one that must stay.
        this.values = condition.matches("(?s).*(!|\\bne\\b|\\bnot\\b).*")
                ? List.of()
                : Stream.concat(
                                Leftovers.quotedValues(condition),
                                NUMBER.matcher(condition).results().map(number -> number.group(1)))
                        .distinct()
                        .toList();
    }

    @Override
    public boolean hasSeq(long seq) {
        return removed.contains(seq);
    }

    @Override
    public boolean matches(FlowRecord record) {
        try {
            return (request.streams().isEmpty()
                            || record.stream().isEmpty()
                            || request.streams().contains(record.stream()))
                    && where.test(record);
        } catch (RecordFault staysLikeARecord) {
            return false;
        }
    }

    @Override
    public boolean isValue(String text) {
        return values.size() == 1 && values.get(0).equals(text);
    }
}
