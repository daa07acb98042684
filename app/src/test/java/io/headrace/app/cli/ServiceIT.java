package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.Needs;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The habits of a service, and the example as its readers meet it. */
class ServiceIT {
    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void sighupReloadsAndLogsAreJsonOnRequest() throws IOException {
        shell.write("c.yaml", "");
        Child server = shell.sh(
                        "exec env --default-signal=HUP headrace run c.yaml --http 0 --admin 0 --log-format json")
                .awaitReady();
        shell.write("c.yaml", "flows: {f: {from: s, targets: [{type: stream, stream: t}]}}");
        shell.sh("kill -HUP " + server.pid()).expect(0);
        server.post("s", "1");
        server.awaitValues("t", "1");

        shell.write("c.yaml", "flows: \"\u00e9\n");
        assertThat(shell.headrace("reload").expect(2).err()).contains("runs on", "c.yaml:");
        assertThat(shell.headrace("reload", "c.yaml").expect(2).err()).contains("c.yaml:");
        server.terminate().expect(0);
        assertThat(Json.lines(server.err()))
                .extracting(line ->
                        line.get("level").asText() + " " + line.get("message").asText())
                .anyMatch(line -> line.startsWith("INFO Reloaded the config"))
                .anyMatch(line -> line.startsWith("ERROR The reload was refused"));
    }

    @Test
    void prometheusTakesTheMetricsAndTheAlerts() throws IOException {
        Needs.program("promtool");
        shell.write(
                "c.yaml",
                "journal: {retain: {age: 1d}}\nsources: {d: {type: directory, path: in}}\nflows: {f: {from: s, targets: [{type: stream, stream: t}]}}");
        Child server = shell.serve("c.yaml");
        server.post("s", "1");
        server.post("s", "{");
        server.awaitValues("t", "1");
        shell.write("metrics", server.get("/metrics").body());

        shell.sh(
                        "promtool check metrics < metrics >&2 && promtool check rules \"$1\" >&2",
                        Release.HOME.resolve("config/alerts.yml").toString())
                .expect(0);
    }

    @Test
    void theShellCompletesCommandsAndOptions() throws IOException {
        String complete =
                "set +e; source <(headrace completion); COMP_LINE=\"$*\"; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); _complete_headrace; echo \"${COMPREPLY[@]}\"";

        assertThat(shell.sh(complete, "headrace", "rel").expect(0).out()).isEqualTo("reload\n");
        assertThat(shell.sh(complete, "headrace", "flow", "rewind", "--dry")
                        .expect(0)
                        .out())
                .isEqualTo("--dry-run\n");
    }

    @Test
    void theExampleBuildsAgainstTheReleaseAndRunsItsOwnStage() throws IOException {
        Child example = shell.sh("""
                cp -r "$1"/src "$1"/shout.yaml . && "$JAVA_HOME/bin/javac" -d classes -cp "$2/lib/*" src/main/java/example/*.java
                "$JAVA_HOME/bin/java" "@$2/bin/jvm.options" -cp "classes:src/main/resources:$2/lib/*" example.Main
                """, Project.ROOT.resolve("examples/embedded").toString(), Release.HOME.toString());

        assertThat(example.expect(0).out()).isEqualTo("words {\"word\":\"hello\"}\nshouts {\"word\":\"HELLO!\"}\n");
    }
}
