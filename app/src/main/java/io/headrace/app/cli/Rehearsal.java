package io.headrace.app.cli;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.io.Disk;
import io.headrace.server.Server;
import io.headrace.server.config.ConfigLoader;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Map;
import java.util.jar.JarEntry;
import org.agrona.IoUtil;

/** Does a little of everything common in a scratch folder, so that the launcher can archive the classes that it loads. */
public final class Rehearsal {
    private static final String CONFIG = """
            admin: {listen: 0}
            sources:
              http: {type: http, listen: 0}
              tcp: {type: tcp, listen: 0}
              drop: {type: directory, path: in, settle: 1ms}
            flows:
              land:
                from: "*"
                stages: [{type: expression, fields: {/n: "${record:value('/id') + 1}"}}]
                targets: [{type: files, root: out}]
            """;

    private Rehearsal() {}

    public static void main(String[] args) throws IOException {
        Path folder = Files.createTempDirectory("headrace-rehearsal");
        int status = 0;
        try {
            Path config = Files.writeString(folder.resolve("config.yaml"), CONFIG);
            Path records = Files.writeString(
                    Files.createDirectory(folder.resolve("in")).resolve("records.json"), "{\"id\":1}\n");
            try (Server server = Server.start(
                    ConfigLoader.loadToServe(config, Map.of(), null), new Disk(), InstantSource.system())) {
                server.startFlows();
                status |= Commands.execute(
                        "send",
                        records.toString(),
                        "--stream",
                        "s",
                        "--url",
                        "http://" + server.addresses().get("http"));
                status |= Commands.execute("status", config.toString());
            }
            status |= Commands.execute("run", config.toString(), "--once");
            status |= Commands.execute("replay", config.toString());
            loadClasses("org.postgresql.Driver", "org/postgresql/(core|jdbc|copy|util|replication|hostchooser)/.*");
            loadClasses("io.headrace.plugins.jdbc.Database", ".*");
        } finally {
            IoUtil.delete(folder.toFile(), true);
        }
        System.exit(status);
    }

    /** Loads classes from the jar that has {@code member}. No rehearsal can use these, since they need a database server. */
    private static void loadClasses(String member, String paths) throws IOException {
        ClassLoader loader = Rehearsal.class.getClassLoader();
        URL file = requireNonNull(loader.getResource(member.replace('.', '/') + ".class"));
        for (JarEntry entry : Collections.list(
                ((JarURLConnection) file.openConnection()).getJarFile().entries())) {
            if (entry.getName().matches(paths + "\\.class")) {
                try {
                    Class.forName(entry.getName().replaceFirst("\\.class$", "").replace('/', '.'), false, loader);
                } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
                    // It stays out of the archive.
                }
            }
        }
    }
}
