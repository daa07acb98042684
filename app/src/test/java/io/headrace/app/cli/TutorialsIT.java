package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Shell;
import io.headrace.rig.DbServer;
import io.headrace.rig.Duck;
import io.headrace.rig.Project;
import io.headrace.testkit.Needs;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs each tutorial's commands as one script, and looks for the output that the page shows, in which … stands for any text. */
class TutorialsIT {
    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void theFirstTutorialPrintsWhatItShows() throws IOException {
        Needs.program("curl");
        String http = "" + Relay.freePort();
        String admin = "" + Relay.freePort();
        // A busy machine gets longer for what takes a moment, and ports that are free.
        follow(
                "tutorial",
                7,
                page -> page.replace("8420", http)
                        .replace("8421", admin)
                        .replaceAll("(?m)^sleep \\d", "sleep 4")
                        .replace(
                                "headrace init\n",
                                "headrace init\nsed -i 's/8420/" + http + "/; s/8421/" + admin + "/' headrace.yaml\n"));
        assertThat(shell.headrace("init").expect(1).err()).contains("headrace.yaml is in the way");
    }

    @Test
    void logsBecomeHourlyParquetAndErrorsPerMinute() throws IOException, SQLException {
        follow("logs", 2, page -> page);
        assertThat(Duck.query(
                        "SELECT hour, count(*), sum(bytes) FROM read_parquet('" + shell.path("out/requests/*/*.parquet")
                                + "', hive_types_autocast = false) GROUP BY ALL ORDER BY ALL"))
                .containsExactly("2026-05-04T09|3|5332", "2026-05-04T10|1|98");
        assertThat(shell.headrace("replay", "--stream", "app", "--values")
                        .expect(0)
                        .out()
                        .lines())
                .hasSize(3);
    }

    @Test
    void enrichedOrdersAreTheSameAfterARewind() throws IOException {
        Needs.program("psql");
        String database = DbServer.POSTGRESQL.create().name();
        follow(
                "enrich",
                2,
                page -> page.replace("5432 shop", "5432 " + database)
                        .replace("5432/shop", "5432/" + database)
                        .replace("5432", "" + DbServer.POSTGRESQL.port())
                        .replace("localhost", "127.0.0.1")
                        .replaceFirst("```sh\n", "$0export PGUSER=postgres PGPASSWORD=unused\n"));
        assertThat(shell.headrace("replay", "--stream", "shop", "--values")
                        .expect(0)
                        .out())
                .contains("Ada L.");
    }

    private void follow(String name, int outputs, UnaryOperator<String> localise) throws IOException {
        String page = localise.apply(Files.readString(Project.ROOT.resolve("docs/learn/" + name + ".md")));
        String printed = shell.sh(String.join("", blocks(page, "sh"))).expect(0).out();
        assertThat(blocks(page, "text")).hasSize(outputs);
        assertThat(printed)
                .containsSubsequence(
                        Stream.of(String.join("", blocks(page, "text")).split("[…\n]", -1))
                                .filter(part -> !part.isEmpty())
                                .toList());
    }

    private static List<String> blocks(String page, String language) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(page)
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
