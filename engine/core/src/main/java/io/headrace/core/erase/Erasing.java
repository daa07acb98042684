package io.headrace.core.erase;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.flow.Flows;
import io.headrace.core.flow.Services;
import io.headrace.core.journal.Erasure;
import io.headrace.core.journal.JournalStore;
import io.headrace.core.journal.SeqSet;
import io.headrace.core.stage.Events;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Erases records: it searches, stops the flows, stores the decision, and then has the journal rewritten. From the decision on,
 * a flow that could still read the records waits, even across a crash, so none is copied again. Safe for any thread.
 */
public final class Erasing {
    static final String AUDIT_SOURCE = "erase";
    static final String AUDIT_STREAM = Names.eventStream(AUDIT_SOURCE);

    /** The journal's document that says which erase was audited last. */
    private static final String AUDITED = "erase";

    private static final long POLL_NANOS = MILLISECONDS.toNanos(20);
    private static final Logger LOG = LoggerFactory.getLogger(Erasing.class);

    private final ReentrantLock turn = new ReentrantLock();
    private final JournalStore journal;
    private final Flows flows;
    private final Services services;
    private final WorkingFiles working;
    private volatile String trouble = "";

    public Erasing(JournalStore journal, Flows flows, Services services) {
        this.journal = journal;
        this.flows = flows;
        this.services = services;
        this.working = new WorkingFiles(services.dataFolder());
    }

    /** Erases, or only says what would go, and returns the answer that the manual lists for {@code /v1/erase}. */
    public Map<String, Object> run(EraseRequest request) throws IOException {
        if (!request.isConfirmed()) {
            EraseSearch search = new EraseSearch(journal.reader(), request);
            search.readOn();
            return describe(request, search, false);
        }
        turn.lock();
        try {
            finishPending();
            return erase(request);
        } finally {
            turn.unlock();
        }
    }

    /** Finishes an erase that a crash or a failure has cut off, if there is one. Call it before the flows start. */
    public void resume() {
        if (turn.tryLock()) {
            try {
                JournalStore.PendingErase cutOff = finishPending();
                if (cutOff != null) {
                    logTargets(cutOff);
                }
            } catch (IOException | HeadraceException e) {
                LOG.error("{}", e.getMessage());
            } finally {
                turn.unlock();
            }
        }
    }

    /** Calls {@link #resume} if an erase has failed. */
    public void retry() {
        if (!trouble.isEmpty()) {
            resume();
        }
    }

    /** Why an erase is unfinished, or an empty string. */
    public String warning() {
        return trouble;
    }

    private Map<String, Object> erase(EraseRequest request) throws IOException {
        EraseSearch search = new EraseSearch(journal.reader(), request);
        search.readOn(); // Most of the journal is read while the flows run.
        Map<String, Object> answer;
        try {
            flows.stopForErase(false);
            requireNothingStaged();
            search.readOn();
            // The state goes first, because the stored decision does not hold the condition that finds it.
            answer = describe(request, search, true);
            begin(search.erasure);
        } finally {
            finishPending();
        }
        return answer;
    }

    private void begin(Erasure erasure) throws IOException {
        try {
            journal.eraser().begin(erasure);
        } catch (IOException e) {
            if (journal.eraser().pending() == null) { // Otherwise the decision was stored all the same.
                throw new IOException("Nothing was erased: " + IoErrors.describe(e), e);
            }
        }
    }

    /** With {@code isDone}, it also purges the stages' state. */
    private Map<String, Object> describe(EraseRequest request, EraseSearch search, boolean isDone) throws IOException {
        Map<String, SeqSet> revived = search.revivals.find(journal.reader(), search.erasure.removed());
        List<Map<String, Object>> targets = flows.copiesOf(search.byStream);
        return EraseReport.answer(
                isDone,
                search,
                targets,
                flows.purgeState(new SoughtInState(request, search.erasure.removed()), isDone),
                EraseReport.warnings(search, revived, working.unexamined(), flows.orphanIds(), targets));
    }

    private void requireNothingStaged() throws IOException {
        if (!working.staged().isEmpty()) {
            flows.stopForErase(true);
        }
        List<String> staged = working.staged();
        if (!staged.isEmpty()) {
            throw new HeadraceException(
                    ErrorCode.FLOW_CONFLICT,
                    staged.get(0)
                            + " has not been uploaded yet and may hold the records, so nothing was erased. Mend its target, whose reason is in 'headrace status', or delete the file's folder if the target has left the config.");
        }
    }

    /** Whoever asked for the erase got no answer, so the log says where the copies are. */
    private void logTargets(JournalStore.PendingErase finished) throws IOException {
        SeqSet seqs = finished.erasure().removed();
        finished.erasure().stripped().stream().forEach(seqs::add);
        for (Map<String, Object> copy : flows.copiesOf(finished.erasure().streams().keySet().stream()
                .collect(Collectors.toMap(stream -> stream, stream -> seqs)))) {
            LOG.warn(
                    "A target may still have records that erase {} removed: {}",
                    finished.number(),
                    Documents.write(copy));
        }
    }

    /** Returns the last erase that it has finished, if there was one. */
    private JournalStore.@Nullable PendingErase finishPending() throws IOException {
        JournalStore.PendingErase last = null;
        try {
            for (JournalStore.PendingErase pending = journal.eraser().pending();
                    pending != null;
                    pending = journal.eraser().pending()) {
                last = pending;
                flows.goOn(pending.erasure());
                audit(pending);
                while (!journal.eraser().isReady()) {
                    services.journal().put(AUDITED, Documents.object("number", pending.number()));
                    LockSupport.parkNanos(POLL_NANOS);
                }
                journal.eraser().finish();
                LOG.info(
                        "Erase {} has removed {} of the journal's records.",
                        pending.number(),
                        pending.erasure().removed().size());
            }
        } catch (IOException | HeadraceException e) {
            if (last == null) {
                flows.stopForErase(false);
            } // Any flow might read the records.
            trouble = "An erase is unfinished, and is tried again every minute and at each start: "
                    + IoErrors.describe(e);
            throw new IOException(trouble, e);
        }
        trouble = "";
        flows.goOn(null);
        return last;
    }

    private void audit(JournalStore.PendingErase pending) throws IOException {
        StoredDocument audited = services.journal().document(AUDITED);
        if (audited == null || audited.whole("number") != pending.number()) {
            TargetContext.Event event = new TargetContext.Event(
                    "records-erased", 1, EraseReport.auditFields(pending.number(), pending.erasure()));
            try (RecordBatch batch = new RecordBatch()) {
                batch.add(Events.load(new FlowRecord(Route.NONE), event, AUDIT_SOURCE, AUDIT_SOURCE, services.clock()));
                services.journal().append(batch, AUDITED, Documents.object("number", pending.number()));
            }
        }
    }
}
