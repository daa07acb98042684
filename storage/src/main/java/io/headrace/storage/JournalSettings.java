package io.headrace.storage;

import io.headrace.core.journal.Durability;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.config.Setting;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code journal} section of the config. */
public record JournalSettings(
        @Setting(
                doc = "fsync acknowledges once records are on disk. os acknowledges once the operating system has them,"
                        + " so power loss can take the last moments.",
                fallback = "fsync")
        Durability durability,

        @Setting(
                doc = "Size at which a new segment starts. A restart reads one segment.",
                fallback = "256MiB",
                min = "1KiB",
                max = "1GiB")
        ByteSize segmentBytes,

        @Setting(doc = "Age at which a new segment starts.", fallback = "1d", min = "1s")
        Duration segmentAge,

        @Setting(doc = "How much history is kept. Left out, all of it is.")
        Retain retain,

        @Setting(
                doc = "Free space below which senders are refused. As much again is held for flows and restarts."
                        + " At most an eighth of the file system is used for each.",
                fallback = "32MiB",
                min = "1MiB",
                max = "1GiB")
        ByteSize reserve,

        @Setting(doc = "How closed segments are compressed in the background.", fallback = "zstd")
        Compression compression) {

    /** The values of {@code journal.compression}. */
    public enum Compression {
        ZSTD,
        NONE
    }

    /** Segments go whole, so under retention each is at most this share of what is kept. */
    private static final int SEGMENTS_KEPT = 8;

    private static final long SHORTEST_SEGMENT_MICROS = 1_000_000;

    /** The {@code journal.retain} section. */
    public record Retain(
            @Setting(
                    doc =
                            "The oldest records are removed while the journal, or the stream, takes more of the disk than this.",
                    optional = true,
                    min = "64KiB")
            @Nullable
            ByteSize bytes,

            @Setting(doc = "Records older than this are removed.", optional = true, min = "1s") @Nullable
            Duration age) {

        public boolean isOn() {
            return bytes != null || age != null;
        }

        /** The most that a segment should hold of what these limits apply to. */
        long segmentBytes() {
            return bytes == null ? Long.MAX_VALUE : bytes.bytes() / SEGMENTS_KEPT;
        }

        /** The longest that a segment should stay open. */
        long segmentMicros() {
            return age == null
                    ? Long.MAX_VALUE
                    : Math.max(age.toMillis() * 1000 / SEGMENTS_KEPT, SHORTEST_SEGMENT_MICROS);
        }
    }

    /** Where a segment ends. It does not shrink below its checkpoint, or most of the writing would be checkpoints. */
    long rollBytes(long checkpointBytes) {
        return Math.min(segmentBytes.bytes(), Math.max(retain.segmentBytes(), checkpointBytes));
    }

    long rollMicros() {
        return Math.min(segmentAge.toMillis() * 1000, retain.segmentMicros());
    }
}
