package io.headrace.plugins.salesforce;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Subject;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PagedSourceTest extends QuerySuite {
    @Override
    protected Accounts newOrigin() throws IOException {
        return new Accounts(false);
    }

    @Test
    void aPageThatSalesforceCutsShortIsNotTheEnd() throws Exception {
        origin.org.mostRows = 3;
        origin.send(Subject.numbered(1, 10));
        origin.start(server, origin.keys().replace("50ms", "1h"));
        awaitNumbers(10, false);
    }

    @Test
    void withoutFieldsARecordHasAllButTheCompoundOnes() throws Exception {
        origin.org.insert(1);
        origin.start(server, origin.keys().replace("fields: [n]", "offsetField: Id, fieldAttributes: false"));
        awaitNumbers(1, false);
        assertThat(server.records("s").get(0).toString())
                .contains("OwnerId", "Revenue")
                .doesNotContain("BillingAddress", "salesforceType");
    }

    @Test
    void theSourceLeavesTheLastOfTheDailyRequestsToOthers() throws Exception {
        origin.send(Subject.numbered(1, 1));
        origin.org.usedRequests = 13_499;
        start("");
        awaitNumbers(1, false);
        origin.org.usedRequests = 13_500;
        assertThat(server.awaitStalled("s")).contains("90%", "15000", "maxApiPercent");
        origin.send(Subject.numbered(2, 2));
        start(", maxApiPercent: 100");
        awaitNumbers(2, false);
    }

    @Test
    void aFullJournalCostsNoRequests() throws Exception {
        start("");
        server.disk.leaveFree(20 << 20);
        Subject.eventually(
                () -> assertThat(server.metric("headrace_journal_disk_full")).isOne());
        origin.send(Subject.numbered(1, 3));
        assertThat(server.awaitStalled("s")).containsIgnoringCase("disk");
        server.disk.leaveFree(Long.MAX_VALUE);
        awaitNumbers(3, false);
        assertThat(origin.org.logins).hasValue(1);
    }
}
