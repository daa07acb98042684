package io.headrace.plugins.salesforce;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@code salesforce-query} must do with and without {@code bulk}, against the stand-in. */
abstract class QuerySuite extends SourceSuite<Accounts> {
    @Test
    void fieldsHaveTheirTypesAndAttributes() throws Exception {
        origin.org.insert(
                1,
                "Name",
                " \"Å\",\n007",
                "Revenue",
                1.0E7,
                "Due",
                "2026-02-03",
                "Opens",
                "09:30:00.000Z",
                "Owner.Email",
                "a@example.com");
        origin.org.insert(2);
        origin.start(
                server,
                origin.keys().replace("[n]", "[name, Revenue, Due, Opens, IsDeleted, SystemModstamp, owner.email]"));
        String rest = ",\"IsDeleted\":false,\"SystemModstamp\":\"2020-01-01T00:00:00Z\",\"Owner.Email\":";
        server.awaitValues(
                "s",
                "{\"Name\":\" \\\"Å\\\",\\n007\",\"Revenue\":10000000.00,\"Due\":\"2026-02-03\",\"Opens\":\"09:30:00\""
                        + rest + "\"a@example.com\"}",
                "{\"Name\":null,\"Revenue\":null,\"Due\":null,\"Opens\":null" + rest + "null}");
        assertThat(server.records("s").get(0).toString())
                .contains(
                        "DECIMAL",
                        "DATETIME",
                        "\"salesforce.salesforceType\":\"currency\"",
                        "\"salesforce.precision\":\"18\"",
                        "\"salesforce.scale\":\"2\"",
                        "\"salesforce.length\":\"128\"");
    }

    @Test
    void anOffsetWithQuotesStaysAValue() throws Exception {
        List<String> names = List.of("a' OR Name > '", "b\\", "b\\", "c\n\"");
        for (int n = 1; n <= names.size(); n++) {
            origin.org.insert(n, "Name", names.get(n - 1));
            if (n == 1) {
                start(", offsetField: Name");
            }
            awaitNumbers(n, false);
        }
        origin.org.insert(5, "Name", "d");
        awaitNumbers(5, false);
    }

    @Test
    void theSettingsChooseTheRows() throws Exception {
        origin.org.insert(9, "SystemModstamp", StandInOrg.EARLIER.minusSeconds(1));
        origin.org.insert(1);
        origin.org.insert(2, "IsDeleted", true);
        origin.org.insert(3, "SystemModstamp", Instant.now().minusSeconds(60).truncatedTo(ChronoUnit.SECONDS));
        origin.org.insert(7);
        String keys = ", includeDeleted: true, where: 'n < 5 OR n > 8', initialOffset: '2019-12-31T23:59:59Z'";
        start(keys);
        awaitNumbers(2, false);
        assertThat(server.drain()).isTrue();
        assertThat(server.startHeld().values("s"))
                .as("while row 3 is younger than lag")
                .hasSize(2);
        start(keys + ", lag: 30s");
        awaitNumbers(3, false);
    }

    @Test
    void anExpiredTokenIsRenewedWithoutAFailure() throws Exception {
        origin.send(Subject.numbered(1, 1));
        start("");
        awaitNumbers(1, false);
        origin.org.expireTokens();
        origin.send(Subject.numbered(2, 2));
        awaitNumbers(2, false);
        assertThat(origin.org.logins).hasValue(2);
        assertThat(origin.org.requests)
                .filteredOn(request -> request.endsWith("/describe"))
                .hasSize(1);
    }
}
