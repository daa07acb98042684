package io.headrace.plugins.salesforce;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Project;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Subject;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The positions of version 1, which every later release must go on from. Never regenerate the fixture. In it, each source has
 * read the rows or events 1 to 7, and the bulk source is at the second page of a job for the rows 1 to 10.
 */
class StoredPositionsTest {
    private static final Path FIXTURE = Project.ROOT.resolve("plugins/salesforce/src/test/fixtures/positions-v1");

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void eachSourceGoesOnFromWhereItWas() throws Exception {
        try (Accounts paged = new Accounts(false);
                Accounts bulk = new Accounts(true);
                Changes changes = new Changes()) {
            String sources = "sources: {paged: {%s}, bulk: {%s}, changes: {%s}}"
                    .formatted(paged.keys(), bulk.keys(), changes.keys());
            Project.copy(FIXTURE, server.folder());
            for (Origin origin : List.of(paged, bulk, changes)) {
                origin.send(Subject.numbered(1, 10));
            }
            bulk.org.createJob("SELECT n, SystemModstamp, Id FROM Account WHERE n > 0 ORDER BY Id", false);
            server.start(sources);
            for (String source : List.of("paged", "bulk", "changes")) {
                Subject.eventually(() -> paged.assertHas(Subject.numbers(server.values(source)), 10, false));
            }
            server.stop();
            assertThat(bulk.org.jobsCreated).hasValue(1);
        }
    }
}
