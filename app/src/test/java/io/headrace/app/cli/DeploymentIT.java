package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.testkit.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Follows the release's own pages and files, with a scratch folder as the root of the file system. */
class DeploymentIT {
    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void afterTheDocumentedStepsCommandsFindTheServicesJournal() throws IOException {
        Needs.program("curl");
        Files.createDirectories(shell.path("etc/systemd/system"));
        List<String> steps = Pattern.compile("(?ms)^```console\n(.*?)^```")
                .matcher(released("docs/tasks/run-as-a-service.md"))
                .results()
                .flatMap(block -> block.group(1).lines())
                .map(line -> rooted(line.substring("# ".length()).replace("runuser -u headrace -- ", "")))
                .filter(step -> !step.startsWith("useradd "))
                .toList();
        int start = steps.indexOf("systemctl enable --now headrace");

        shell.sh(String.join("\n", steps.subList(0, start))).expect(0);
        String unit = rooted(Files.readString(shell.path("etc/systemd/system/headrace.service")));
        Child server = shell.sh("exec " + setting(unit, "ExecStart") + " --http 0 --admin 0")
                .awaitReady();
        String uses = String.join("\n", steps.subList(start + 1, steps.size()))
                .replace("http://127.0.0.1:8420", server.url("http"));

        assertThat(uses).contains(" replay ", " errors list ", " backup ");
        assertThat(shell.sh(uses).expect(0).out()).contains("{\"id\":1}\n");
        shell.sh(setting(unit, "ExecReload")).expect(0);
        server.awaitDelivered("land");
        server.terminate().expect(0);
        assertThat(shell.path("var/lib/headrace/backup")).isNotEmptyDirectory();
        assertThat(shell.path("var/lib/headrace/out/orders")).isNotEmptyDirectory();
        assertThat(shell.path("etc/headrace").toFile().list()).containsExactly("headrace.yaml");
    }

    @Test
    void aStarterForTheUnitsConfigNamesTheUnitsDataFolder() throws IOException {
        List<String> command = List.of(
                setting(released("config/headrace.service"), "ExecStart").split(" ", -1));

        assertThat(InitCommand.starter(Path.of(command.get(command.indexOf("run") + 1)), null))
                .contains("data: \"" + command.get(command.indexOf("--data") + 1) + "\"");
        assertThat(InitCommand.starter(Path.of("headrace.yaml"), null)).contains("data: data\n", "root: out,");
    }

    @Test
    void theImagesConfigTakesRecordsAndItsHealthCheckTellsWhetherTheServerRuns() throws IOException {
        shell.write("headrace.yaml", rooted(released("deploy/headrace.yaml")));
        String writer = "w".repeat(24);
        Child server = shell.sh(
                        "WRITER_TOKEN=$1 OPERATOR_TOKEN=o$1 exec headrace run headrace.yaml --http 0 --admin 0", writer)
                .awaitReady();
        String[] check = {
            "" + server.address("admin").port(),
            Release.HOME.resolve("deploy/healthcheck").toString()
        };

        assertThat(server.post("orders", "{}").status()).isEqualTo(401);
        server.token = writer;
        assertThat(server.post("orders", "{}").status()).isEqualTo(200);
        shell.sh("HEADRACE_ADMIN_PORT=$1 bash \"$2\"", check).expect(0);
        server.terminate().expect(0);
        shell.sh("HEADRACE_ADMIN_PORT=$1 bash \"$2\"", check).expect(1);
        assertThat(Release.HOME.resolve("deploy").toFile().list())
                .contains("Dockerfile", "kubernetes.yaml", "grafana-dashboard.json");
    }

    private static String released(String name) throws IOException {
        return Files.readString(Release.HOME.resolve(name));
    }

    /** The release is named and not linked to, since the removal of the scratch folder follows links. */
    private String rooted(String text) {
        return text.replaceAll("(?<=[ =])/(etc|var)/", shell.path("") + "/$1/")
                .replace("/opt/headrace/", "'" + Release.HOME + "'/");
    }

    private static String setting(String unit, String name) {
        return unit.lines()
                .filter(line -> line.startsWith(name + "="))
                .findFirst()
                .orElseThrow()
                .substring(name.length() + 1);
    }
}
