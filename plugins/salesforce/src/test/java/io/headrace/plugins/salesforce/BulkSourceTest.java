package io.headrace.plugins.salesforce;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Subject;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class BulkSourceTest extends QuerySuite {
    @Override
    protected Accounts newOrigin() throws IOException {
        return new Accounts(true);
    }

    @Test
    void aRestartGoesOnAtTheJobsLocator() throws Exception {
        stopAfterTheFirstPage();
        start("");
        awaitNumbers(20, false);
        assertThat(origin.org.jobsCreated).hasValue(1);
        assertThat(origin.org.requests)
                .filteredOn(request -> request.endsWith("maxRecords=7"))
                .as("first pages")
                .hasSize(1);
    }

    @Test
    void aNewJobTakesOverFromAnExpiredOne() throws Exception {
        stopAfterTheFirstPage();
        origin.org.expireJobs();
        start("");
        awaitNumbers(20, false);
        assertThat(origin.org.jobsCreated).hasValue(2);
    }

    @Test
    void aNewJobTakesOverWhenTheFieldsChange() throws Exception {
        stopAfterTheFirstPage();
        origin.start(server, origin.keys().replace("[n]", "[n, Name]"));
        awaitNumbers(20, false);
        assertThat(server.values("s")).endsWith("{\"n\":20,\"Name\":null}");
    }

    @Test
    void aPageThatTakesSeveralCommitsResumesWithinIt() throws Exception {
        for (int n = 1; n <= 6; n++) {
            origin.org.insert(n, "Name", "x".repeat(n == 5 ? 1_500_000 : 600_000));
        }
        String source = "sources: {s: {" + origin.keys().replace("[n]", "[n, Name]") + "}}";
        server.start("limits: {requestBytes: 1MiB, inFlightBytes: 8MiB}", source);
        assertThat(server.awaitStalled("s")).contains(StandInOrg.idOf(5), "limits.requestBytes");
        assertThat(server.values("s")).hasSize(4);
        server.start(source.replace("pageSize: 7", "pageSize: 3"));
        awaitNumbers(6, false);
        assertThat(origin.org.jobsCreated).hasValue(1);
    }

    @Test
    void aFailedJobIsReportedAndReplaced() throws Exception {
        origin.org.finalJobState = "Failed";
        origin.send(Subject.numbered(1, 3));
        start("");
        assertThat(server.awaitStalled("s")).contains("ended as Failed", "No luck.");
        origin.org.finalJobState = "JobComplete";
        start("");
        awaitNumbers(3, false);
    }

    private void stopAfterTheFirstPage() throws Exception {
        origin.send(Subject.numbered(1, 20));
        origin.org.failing = request -> request.contains("locator=");
        start("");
        assertThat(server.awaitStalled("s")).contains("REQUEST_LIMIT_EXCEEDED", "Wait for the limit");
        awaitNumbers(7, false);
        server.stop();
        origin.org.failing = request -> false;
    }
}
