package io.headrace.core.erase;

import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.block.DamageException;
import io.headrace.core.journal.Erasure;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.journal.RemovedException;
import io.headrace.core.journal.SeqSet;
import io.headrace.core.sequencer.StoredPosition;
import io.headrace.core.stage.Parents;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.Route;
import io.headrace.kit.expression.Evaluator;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Reads the journal in order, and works out an {@link Erasure}. A record always follows those that it was made from, so one
 * pass finds the matches and all that descends from them. For one thread.
 */
final class EraseSearch {
    private static final String SOURCE_OFFSETS = StoredPosition.FLOW_PREFIX + "source/";
    private static final String TARGET_POSITIONS = StoredPosition.FLOW_PREFIX + "target/";
    private static final UnsafeBuffer BEFORE = new UnsafeBuffer(ChangeHeader.BEFORE.getBytes(StandardCharsets.UTF_8));

    final Erasure erasure = Erasure.empty();

    /** The removed and stripped records of each stream. */
    final Map<String, SeqSet> byStream = new TreeMap<>();

    /** The streams in which a stream target stored records without a link to their parents, after a record that goes. */
    final Set<String> untraced = new TreeSet<>();

    /** The sources' current offsets that were stored with a record that goes. */
    final Set<String> currentOffsets = new TreeSet<>();

    final Revivals revivals = new Revivals();
    final Leftovers leftovers;

    long matched;
    long failed;
    String firstFailure = "";

    private final JournalReader journal;
    private final EraseRequest request;
    private final Evaluator where;
    private final CommitRecords stored = new CommitRecords();
    private final FlowRecord record = new FlowRecord(Route.NONE);
    private final HeaderMap before = new HeaderMap();

    /** By source and stream, the last record that stays of each transaction that is open. */
    private final Map<String, Long> openTransactions = new HashMap<>();

    private long readSeq;

    EraseSearch(JournalReader journal, EraseRequest request) {
        this.journal = journal;
        this.request = request;
        this.where = request.where().compile();
        this.leftovers = new Leftovers(request.where().expression().toString());
    }

    /** Reads on from the last call to what is durable now. */
    void readOn() throws IOException {
        long throughSeq = journal.durableSeq();
        while (readSeq < throughSeq) {
            try (CommitCursor commits = new CommitCursor(
                    journal.openAt(readSeq == 0 ? JournalBound.START : JournalBound.afterSeq(readSeq)))) {
                for (Commit commit = commits.next();
                        commit != null && commits.firstSeq() <= throughSeq + 1;
                        commit = commits.next()) {
                    if (commits.firstSeq() > readSeq) {
                        examine(commit, commits.firstSeq());
                    }
                }
                readSeq = Math.max(readSeq, throughSeq);
            } catch (RemovedException overtaken) { // What retention has removed meanwhile needs no erasing.
                readSeq = Math.max(readSeq, journal.firstSeq() - 1);
            } catch (DamageException damage) {
                throw new HeadraceException(
                        ErrorCode.JOURNAL_DAMAGED,
                        "Sequences %d to %d are damaged and cannot be examined, so nothing was erased. Give them up with 'headrace verify --repair', and erase again."
                                .formatted(damage.firstSeq(), damage.lastSeq()));
            }
        }
    }

    private void examine(Commit commit, long firstSeq) {
        boolean isFromTarget = !erasure.removed().isEmpty()
                && commit.first(Commit.POSITION)
                && commit.positionName().startsWith(TARGET_POSITIONS);
        boolean hasLoss = false;
        for (stored.wrap(commit, firstSeq); stored.next(); ) {
            boolean goes = judge();
            hasLoss |= goes;
            followTransaction(goes);
            if (isFromTarget && !goes && !Names.isReserved(stored.stream()) && !Parents.isLinked(stored)) {
                untraced.add(stored.stream());
            }
        }
        for (commit.rewind(); (hasLoss || !erasure.offsets().isEmpty()) && commit.next(Commit.POSITION); ) {
            noteOffset(commit.positionName(), firstSeq, hasLoss);
        }
        readSeq = firstSeq + commit.count() - 1;
    }

    /** Returns whether the current record goes. */
    private boolean judge() {
        if (stored.stream().equals(Erasing.AUDIT_STREAM) && stored.source().equals(Erasing.AUDIT_SOURCE)) {
            return false;
        }
        boolean isTested = request.streams().isEmpty() || request.streams().contains(stored.stream());
        boolean goes = descendsFrom(erasure.removed());
        if (!goes && isTested && matches(record.load(stored), true)) {
            goes = true;
            matched++;
        }
        if (goes) {
            note(erasure.removed(), 1);
            revivals.noteErased(record.load(stored));
        } else if (before.wrap(stored.ownHeaders()).find(BEFORE, 0, BEFORE.capacity())
                && (descendsFrom(erasure.stripped()) || (isTested && matches(oldRow(), false)))) {
            note(erasure.stripped(), 0);
        } else {
            leftovers.examine(stored);
        }
        return goes;
    }

    private boolean descendsFrom(SeqSet ancestors) {
        return stored.ownHeaders().length() > 0
                && !ancestors.isEmpty()
                && Parents.descendsFrom(stored, ancestors::contains);
    }

    private FlowRecord oldRow() {
        return record.load(stored)
                .wrapPayload(PayloadKind.JSON, before.bytes(), before.valueOffset(), before.valueLength());
    }

    /** An old row may lack columns, so a failure on one is not counted. */
    private boolean matches(FlowRecord candidate, boolean countsFailure) {
        try {
            return where.test(candidate);
        } catch (RecordFault fault) {
            if (countsFailure && failed++ == 0) {
                firstFailure = "Sequence " + candidate.seq() + ": " + fault.getMessage();
            }
            return false;
        }
    }

    private void note(SeqSet kind, int records) {
        kind.add(stored.seq());
        byStream.computeIfAbsent(stored.stream(), unused -> new SeqSet()).add(stored.seq());
        erasure.streams()
                .merge(
                        stored.stream(),
                        new Erasure.StreamLoss(records, stored.seq()),
                        (old, next) -> new Erasure.StreamLoss(old.records() + next.records(), next.lastSeq()));
    }

    /** A replica waits for a transaction's last record. If that goes, the last one that stays must take its place. */
    private void followTransaction(boolean goes) {
        HeaderMap own = stored.ownHeaders();
        if (own.length() == 0 && openTransactions.isEmpty()) {
            return;
        }
        String place = own.get(ChangeHeader.NOTICE_PLACE);
        boolean isContinued = place == null ? own.get(ChangeHeader.CONTINUED) != null : place.equals("more");
        String key = stored.source() + "/" + (place == null ? stored.stream() : own.get(ChangeHeader.NOTICE));
        if (isContinued && !goes) {
            openTransactions.put(key, stored.seq());
        } else if (!isContinued) {
            Long lastKept = openTransactions.remove(key);
            if (goes && lastKept != null) {
                erasure.transactionEnds().add(lastKept);
            }
        }
    }

    /** A source's offset can be a value of the record that it was stored with. It can go once a later one is stored. */
    private void noteOffset(String name, long firstSeq, boolean hasLoss) {
        if (name.startsWith(SOURCE_OFFSETS) && (hasLoss || erasure.offsets().containsKey(name))) {
            erasure.offsets().put(name, firstSeq);
            String source = name.substring(SOURCE_OFFSETS.length());
            if (hasLoss) {
                currentOffsets.add(source);
            } else {
                currentOffsets.remove(source);
            }
        }
    }
}
