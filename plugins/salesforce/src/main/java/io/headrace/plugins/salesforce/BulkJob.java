package io.headrace.plugins.salesforce;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.PercentEncoding;
import java.time.Instant;
import java.util.Map;

/**
 * A query job of Bulk API 2.0, and how far its results are read.
 *
 * @param query the {@link ObjectQuery#identity} of what the job runs
 * @param bound the {@link ObjectQuery#bound} in the job's query
 * @param locator where the current page starts, or an empty string for the first page
 * @param rowsRead how many rows after the locator are in the journal
 */
record BulkJob(String id, String query, Instant bound, String locator, long rowsRead) {
    static final String JOBS = "/jobs/query";
    static final String FIX =
            "Check that Bulk API 2.0 supports the object, the fields and where, and that the org's daily limits for bulk queries have room.";

    static BulkJob from(StoredDocument job) {
        return new BulkJob(
                job.text("id"),
                job.text("query"),
                Instant.ofEpochSecond(job.whole("bound")),
                job.text("locator"),
                job.whole("rowsRead"));
    }

    Map<String, Object> toDocument() {
        return Documents.object(
                "id", id, "query", query, "bound", bound.getEpochSecond(), "locator", locator, "rowsRead", rowsRead);
    }

    BulkJob at(String newLocator, long newRowsRead) {
        return new BulkJob(id, query, bound, newLocator, newRowsRead);
    }

    String path() {
        return JOBS + "/" + PercentEncoding.forUrl(id);
    }

    String resultsPath(int maxRows) {
        return path() + "/results?maxRecords=" + maxRows
                + (locator.isEmpty() ? "" : "&locator=" + PercentEncoding.forUrl(locator));
    }
}
