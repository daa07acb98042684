package io.headrace.app.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Project;
import io.headrace.server.config.PluginFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The release archive, unpacked in a folder with a space in its name and run through a symbolic link. */
public final class Release {
    private static final Path TARGET =
            Project.ROOT.resolve("app/target/it release " + System.getProperty("headrace.fork", ""));
    private static final String NAME = "headrace-" + System.getProperty("headrace.version");
    public static final Path HOME = TARGET.resolve(NAME);
    public static final Path LAUNCHER = unpack();

    private Release() {}

    /** Links a plugin's jars into the release, unless another test has done so. */
    public static synchronized void addPlugin(PluginFolder plugin) throws IOException {
        Path link = Files.createDirectories(HOME.resolve("plugins")).resolve(plugin.name());
        if (Files.notExists(link)) {
            Files.createSymbolicLink(link, plugin.jars());
        }
    }

    private static Path unpack() {
        try {
            Project.delete(Files.createDirectories(TARGET));
            Files.createDirectories(TARGET);
            assertThat(new ProcessBuilder("tar", "xzf", "../" + NAME + ".tar.gz")
                            .directory(TARGET.toFile())
                            .start()
                            .waitFor())
                    .isZero();
            // Any run has the launcher make its class archive, with which the tests' many starts take half as long.
            new ProcessBuilder(HOME.resolve("bin/headrace").toString(), "run", "--version")
                    .start()
                    .waitFor();
            await("the class archive")
                    .pollInSameThread() // Another would wait for this class to be initialised.
                    .atMost(Duration.ofMinutes(3))
                    .until(() -> Project.list(HOME.resolve("lib")).stream()
                            .map(String::valueOf)
                            .anyMatch(name -> name.endsWith(".jsa")
                                    && HOME.resolve("lib")
                                                    .resolve(name)
                                                    .toFile()
                                                    .length()
                                            > 0));
            return Files.createSymbolicLink(TARGET.resolve("headrace"), Path.of(NAME, "bin/headrace"));
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
