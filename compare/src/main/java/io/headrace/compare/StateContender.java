package io.headrace.compare;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** A system that runs one {@link StateJob} on backlogs that it already has on disk. */
interface StateContender extends Closeable {
    /** Stores the table and the events while the job rests. */
    void store(List<StateJob.Event> table, List<StateJob.Event> events) throws IOException, InterruptedException;

    /** Lets the job run until its output for all that is stored is durable, and returns the seconds that this took. */
    double process() throws IOException;

    /** The output since the last call. */
    BodyDigest readOutput() throws IOException;
}
