package io.headrace.storage;

import io.headrace.core.block.DamageException;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalState;
import io.headrace.core.journal.RemovedException;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the journal sound after any kind of stop, and rebuilds the engine's state. A crash during it is harmless. */
record Recovery(DataFolder data, Disk disk, Space space) {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    /** Ends the last segment at its last sound commit, on disk, and keeps aside whatever followed. */
    Survey sealLast(Segment last, DurableMark marked) throws IOException {
        Survey survey = Survey.of(last, marked.seq());
        // In a restored backup the last segment may be a rewritten one, which is whole.
        if (last.edition() == 0 && Files.exists(last.file())) {
            try (FileChannel file = FileChannel.open(last.file(), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                Tail tail = Tail.after(survey, file);
                if (tail.length() > 0 && !survey.endsInDamage()) {
                    space.insist(tail.length(), () -> setAside(survey, tail));
                }
                file.truncate(survey.endsInDamage() ? tail.end() : tail.start());
                // After a failed sync Linux keeps the pages but calls them clean, so only writing them again gets them
                // to disk.
                long synced = Segment.numberOf(marked.place()) == last.number() ? Segment.offsetOf(marked.place()) : 0;
                space.insist(0, () -> Transfer.copy(file, synced, survey.end(), disk, file, synced));
                disk.sync(file, last.file());
            }
        }
        Files.deleteIfExists(last.chronicleMetadata());
        Files.deleteIfExists(last.unopenedFile());
        return survey;
    }

    /** Loads the checkpoint and applies what follows it. Damage is reported and stepped over, so that ingest goes on. */
    void rebuild(JournalState state, List<Segment> segments, Survey last) throws IOException {
        Segment first = CheckpointFile.load(data, segments, state).orElseGet(() -> {
            LOG.warn(
                    "{} is missing or damaged. Rebuilding it from all {} segments.{}",
                    data.checkpoint(),
                    segments.size(),
                    segments.get(0).firstSeq() == 1
                            ? ""
                            : " Keys, producers' counts and flows' state from before the oldest of them are lost.");
            return segments.get(0);
        });
        try (SegmentCursor blocks = new SegmentCursor(data, first, JournalBound.START, last::mark)) {
            while (true) {
                try {
                    state.catchUp(blocks);
                    return;
                } catch (DamageException | RemovedException damage) {
                    LOG.error("{}: {}", damage.code(), damage.getMessage());
                }
            }
        }
    }

    /** Removes a segment that never held a block, so that restarts leave nothing behind. */
    void removeEmpty(Segment segment) throws IOException {
        Files.deleteIfExists(segment.file());
        try {
            Files.delete(segment.folder());
        } catch (DirectoryNotEmptyException e) {
            LOG.debug("Leaving {}, which holds someone else's files", segment.folder(), e);
        }
    }

    /** A start under a clock that was far ahead is forgotten if it stored nothing. */
    static long latestMicros(List<Segment> segments, Survey last, long nowMicros) throws IOException {
        if (!last.isEmpty() || last.micros() <= nowMicros) {
            return last.micros();
        }
        if (segments.size() == 1) {
            return last.nextSeq() == 1 ? nowMicros : last.micros();
        }
        return Survey.of(segments.get(segments.size() - 2), last.nextSeq() - 1).micros();
    }

    private void setAside(Survey survey, Tail tail) throws IOException {
        Path kept = SetAside.keep(data, disk, survey.segment(), tail.start(), tail.end(), "tail");
        LOG.warn(
                "The journal ends at sequence {}. The {} bytes after it are an unfinished write, or a last group that was"
                        + " damaged before it was recorded as durable. They are kept in {}.",
                survey.nextSeq() - 1,
                tail.length(),
                kept);
    }
}
