package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.Needs;
import io.headrace.testkit.Relay;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Shows that the benchmark works. Its speeds are not judged here. */
class BenchIT {
    private static final String SHORT =
            " --duration 300ms --max-bytes 4MiB --warm-ups 0 --rounds 1 --batch 10 --connections 2";

    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void offersTheRateAskedForOverTcpAndCleansUp() throws IOException {
        JsonNode report = Json.parse(shell.sh("headrace bench --json --flow --protocol tcp --rate 1000" + SHORT)
                .expect(0)
                .out());
        assertThat(report.at("/headrace/acknowledged").asInt()).isEqualTo(300);
        assertThat(report.at("/headrace/lost").asInt(-1)).isZero();
        assertThat(report.at("/flow/acknowledged").asInt()).isEqualTo(300);
        assertThat(report.at("/flow/lost").asInt(-1)).isZero();
        assertThat(Project.list(shell.path(""))).isEmpty();
    }

    @Test
    void comparesWithARealRedis() throws IOException {
        Needs.program("redis-server");
        int port = Relay.freePort();
        Child run = shell.sh(
                "REDIS_PORT=$1 \"$2\"" + SHORT,
                "" + port,
                Release.HOME.resolve("bin/compare-redis").toString());
        assertThat(run.expect(0).out())
                .containsPattern("acknowledged +[1-9][\\d,]* +[1-9]")
                .containsPattern("lost +0 +0")
                .contains("throughput ratio");
    }
}
