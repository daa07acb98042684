package io.headrace.plugins.salesforce;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.kit.Backoff;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads with jobs of Bulk API 2.0. A job's rows are in the order of their keys, so a new job can take over from one that has expired. */
final class BulkSource extends QuerySource {
    private static final Logger LOG = LoggerFactory.getLogger(BulkSource.class);

    /** Each look at a running job is one of the org's daily requests. */
    private static final Backoff JOB_POLLS = Backoff.ofMillis(250, 15_000);

    private static final ReadOptions CSV =
            ReadOptions.of(Map.of("delimiter", ",", "header", "true", "skipLines", "0", "charset", "UTF-8"));
    private static final JsonSpan NULL = JsonSpan.of("null");

    private @Nullable BulkJob job;
    private boolean isJobComplete;

    /** Whether the job was created since the source started. An older one may have missed rows that are due by now. */
    private boolean isJobNew;

    private long jobPolls;
    private Duration pause = Duration.ZERO;

    BulkSource(QuerySourceType.Config config, RestApi api, Inlet inlet) throws IOException {
        super(config, api, inlet);
        StoredDocument stored = stored();
        BulkJob earlier = stored != null && stored.has("job") ? BulkJob.from(stored.object("job")) : null;
        this.job = earlier != null && earlier.query().equals(query.identity()) ? earlier : null;
    }

    @Override
    boolean read() throws IOException {
        pause = Duration.ZERO;
        boolean hasMore = job == null ? createJob() : isJobComplete ? readPage(job) : checkJob(job);
        if (!hasMore) {
            pause = config.interval();
        }
        return hasMore;
    }

    @Override
    Duration pauseAfterRead() {
        return pause;
    }

    /** An org has far fewer jobs a day than requests, so a query first looks whether there is anything to read. */
    private boolean createJob() throws IOException {
        Instant bound = query.bound();
        if (!query.hasRows(last, bound)) {
            return false;
        }
        JsonSpan created = api.postJson(
                BulkJob.JOBS,
                Documents.object(
                        "operation",
                        query.operation(),
                        "query",
                        query.ordered(last, bound),
                        "contentType",
                        "CSV",
                        "columnDelimiter",
                        "COMMA",
                        "lineEnding",
                        "LF"),
                BulkJob.FIX);
        isJobComplete = false;
        isJobNew = true;
        jobPolls = 0;
        store(new BulkJob(created.get("id").text(), query.identity(), bound, "", 0));
        return true;
    }

    private boolean checkJob(BulkJob current) throws IOException {
        Reply reply = api.get(current.path(), "application/json");
        if (isGone(reply)) {
            return abandon(current, reply);
        }
        JsonSpan info = api.require(reply, BulkJob.FIX).json();
        String state = info.get("state").text();
        if (state.equals("Failed") || state.equals("Aborted")) {
            store(null);
            throw api.refusal("the bulk job %s ended as %s. %s A new job will take over. %s"
                    .formatted(current.id(), state, info.get("errorMessage").text(), BulkJob.FIX));
        }
        isJobComplete = state.equals("JobComplete");
        if (!isJobComplete) {
            pause = JOB_POLLS.pause(jobPolls++);
        }
        return true;
    }

    private boolean readPage(BulkJob current) throws IOException {
        Reply reply = api.get(current.resultsPath(config.pageSize()), "text/csv");
        if (isGone(reply) || (reply.status() == 400 && !current.locator().isEmpty())) {
            return abandon(current, reply);
        }
        byte[] csv = api.require(reply, BulkJob.FIX).response().body();
        long rows = 0;
        try (Records records = new Records(
                Format.parse("csv"), Content.of(new UnsafeBuffer(csv), 0, csv.length), CSV, Records.widestLimits())) {
            for (Item row = next(records, current); row != null; row = next(records, current)) {
                if (++rows > current.rowsRead()) {
                    addRow(cellsOf(row, current), current.bound());
                    if (inlet.isFull()) {
                        store(current.at(current.locator(), rows));
                    }
                }
            }
        }
        String announced = reply.header("Sforce-NumberOfRecords");
        String locator = reply.header("Sforce-Locator");
        if (locator.isEmpty() || !(announced.isEmpty() || announced.equals(Long.toString(rows)))) {
            throw api.refusal("a page of the bulk job " + current.id()
                    + " is incomplete. Check any proxy on the way to Salesforce.");
        }
        boolean isLast = locator.equals("null");
        // After pageSize has shrunk, the rows that were read may reach into the next page.
        store(isLast ? null : current.at(locator, Math.max(0, current.rowsRead() - rows)));
        return !isLast || !isJobNew;
    }

    private @Nullable Item next(Records records, BulkJob current) throws IOException {
        try {
            return records.nextGood();
        } catch (HeadraceException e) {
            throw api.refusal(
                    "the bulk job %s gives CSV that cannot be read (%s). Set bulk: false to go on with queries."
                            .formatted(current.id(), e.getMessage()));
        }
    }

    /** Salesforce has no empty texts, and writes a null as an empty cell. */
    private Function<String, JsonSpan> cellsOf(Item row, BulkJob current) throws IOException {
        Map<String, JsonSpan> cells = membersOf(new JsonSpan(row.value.array(), 0, row.value.length()));
        if (!cells.keySet().containsAll(query.selected())) {
            throw api.refusal(
                    "the bulk job " + current.id() + " leaves out some fields. Set bulk: false to go on with queries.");
        }
        cells.replaceAll((name, cell) -> cell.text().isEmpty() ? NULL : cell);
        return name -> cells.getOrDefault(name, NULL);
    }

    private static boolean isGone(Reply reply) {
        return reply.status() == 404 || reply.status() == 410;
    }

    /** A new job that is lost is a failure, so that a fault which recurs cannot use up the org's jobs. */
    private boolean abandon(BulkJob lost, Reply reply) throws IOException {
        store(null);
        String notice = "the bulk job %s can no longer be read (%s). A new job goes on after the last row."
                .formatted(lost.id(), reply.complaint());
        if (isJobNew) {
            throw api.refusal(notice + " If this recurs, check that nothing deletes the user's jobs.");
        }
        LOG.info("Source '{}': {}", inlet.id(), api.session().conceal(notice));
        return true;
    }

    private void store(@Nullable BulkJob newJob) throws IOException {
        job = newJob;
        Map<String, Object> position = last.toPosition();
        if (newJob != null) {
            position.put("job", newJob.toDocument());
        }
        commit(position);
    }
}
