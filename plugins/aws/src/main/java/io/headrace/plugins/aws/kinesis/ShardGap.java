package io.headrace.plugins.aws.kinesis;

import io.headrace.engine.io.Documents;
import io.headrace.engine.source.Inlet;
import java.time.Instant;
import java.util.Map;

/**
 * A stretch of a shard that Kinesis removed before it was read. Kinesis does not say whether the stretch held records.
 *
 * @param afterSequence the last record that was read, or no text
 * @param beforeSequence the first record after the stretch, or no text
 * @param fromMillis the time up to which the shard had been read, or 0 if that is unknown
 * @param toMillis the time from which Kinesis still kept records, or 0 if the whole shard is gone
 */
record ShardGap(
        String stream, String shard, String afterSequence, String beforeSequence, long fromMillis, long toMillis) {
    /** The event is stored by the next commit, which must also pass the gap. */
    void report(Inlet inlet) {
        Map<String, Object> fields = Documents.object(
                "stream", stream,
                "shard", shard,
                "after-sequence", afterSequence,
                "before-sequence", beforeSequence,
                "from", time(fromMillis),
                "to", time(toMillis));
        fields.values().removeIf(""::equals);
        inlet.addEvent("records-trimmed", 1, fields);
        inlet.warn(shard + " of " + stream + (toMillis == 0 ? " expired" : " was trimmed")
                + " before it was read to its end. Any records"
                + (afterSequence.isEmpty() ? "" : " after sequence number " + afterSequence)
                + (fromMillis == 0 ? "" : " from " + time(fromMillis))
                + (toMillis == 0 ? "" : " to " + time(toMillis))
                + " are lost. Raise the stream's retention.");
    }

    private static String time(long millis) {
        return millis == 0 ? "" : Instant.ofEpochMilli(millis).toString();
    }
}
