package io.headrace.ingest.tcp;

import io.headrace.core.journal.Urgency;
import io.headrace.core.sequencer.Series;
import io.headrace.core.sequencer.Submission;
import io.headrace.engine.HeadraceException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A run of a connection's lines that goes into one commit, and what to say of them once they are durable. */
final class LineBatch extends Submission {
    /** A bad line, and how many of the batch's records come before it. */
    record BadLine(long line, int recordsBefore, HeadraceException error) {}

    final List<BadLine> badLines = new ArrayList<>(0);

    /** The number of the batch's last line, counted over the producer's whole life. */
    long lastLine;

    int bytes;

    /** How many records it has. Only a UDP socket sets this, to count them if they are refused. */
    int records;

    private final Consumer<LineBatch> whenSettled;
    private final Series series;
    private final Urgency urgency;

    LineBatch(TcpSession session, Series series, Consumer<LineBatch> whenSettled) {
        super(session.claim());
        this.series = series;
        this.urgency = session.acknowledged() ? Urgency.ANSWERED : Urgency.UNANSWERED;
        this.whenSettled = whenSettled;
    }

    @Override
    protected void onSettled() {
        whenSettled.accept(this);
    }

    @Override
    protected Series series() {
        return series;
    }

    @Override
    protected Urgency urgency() {
        return urgency;
    }
}
