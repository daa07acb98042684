package io.headrace.kit.queue;

import io.headrace.engine.flow.Target;
import io.headrace.engine.record.FlowRecord;
import java.util.List;
import java.util.Map;

/** A connection on which a {@link MessageTarget} sends. One thread calls it, and closes it after any failure. */
public interface Outlet {
    /** Takes a record's message, or throws a {@link io.headrace.engine.RecordFault} having taken none of it. */
    void add(FlowRecord record, String body, Map<String, String> attributes) throws Exception;

    /** Returns once the broker has stored what was added, apart from the refusals. */
    List<Target.Refusal> send() throws Exception;

    void close() throws Exception;
}
