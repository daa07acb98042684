package io.headrace.plugins.enrich;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.engine.flow.Outage;
import io.headrace.rig.Project;
import io.headrace.testkit.Json;
import io.headrace.testkit.StageHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GeoIpTest {
    /** Each of the stage's members, and where MaxMind's source data has it. */
    private static final Map<String, String> SOURCES = Map.ofEntries(
            Map.entry("/continentCode", "/continent/code"),
            Map.entry("/continent", "/continent/names/en"),
            Map.entry("/countryCode", "/country/iso_code"),
            Map.entry("/country", "/country/names/en"),
            Map.entry("/regionCode", "/subdivisions/0/iso_code"),
            Map.entry("/region", "/subdivisions/0/names/en"),
            Map.entry("/city", "/city/names/en"),
            Map.entry("/postalCode", "/postal/code"),
            Map.entry("/location/lat", "/location/latitude"),
            Map.entry("/location/lon", "/location/longitude"),
            Map.entry("/accuracyKm", "/location/accuracy_radius"),
            Map.entry("/timeZone", "/location/time_zone"),
            Map.entry("/asn", "/autonomous_system_number"),
            Map.entry("/organization", "/autonomous_system_organization"));

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"City", "Country", "ASN"})
    void everyNetworkOfMaxMindsTestDatabasesReadsAsItsSourceDataSays(String kind) throws IOException {
        JsonNode networks = Json.parse(Files.readString(published("GeoLite2-" + kind + "-Test.json")));
        assertThat(networks.size()).isGreaterThan(200);
        try (StageHarness stage = open(published("GeoLite2-" + kind + "-Test.mmdb"), "")) {
            for (JsonNode network : networks) {
                String range = network.fieldNames().next();
                JsonNode found = locate(stage, range.replaceFirst("/.*", ""));
                SOURCES.forEach((ours, theirs) -> {
                    JsonNode wanted = network.get(range).at(theirs);
                    assertThat(plain(found.at(ours))).as(range + ours).isEqualTo(plain(wanted));
                });
            }
        }
    }

    @Test
    void aNameIsInTheChosenLanguageOrElseInEnglish() {
        try (StageHarness stage = open(published("GeoLite2-City-Test.mmdb"), ", language: de")) {
            JsonNode found = locate(stage, "81.2.69.142");
            assertThat(found.get("country").asText()).isEqualTo("Vereinigtes Königreich");
            assertThat(found.get("region").asText()).isEqualTo("England");
        }
    }

    @Test
    void aDamagedFileIsNamed() {
        Path damaged = published("GeoIP2-City-Test-Broken-Double-Format.mmdb");
        assertThatThrownBy(() -> {
                    try (StageHarness stage = open(damaged, "")) {
                        locate(stage, "81.2.69.142");
                    }
                })
                .hasMessageContaining("Broken-Double-Format.mmdb is");
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.0.0.1", " 10.0.0.1 ", "10.0.0.1:443", "::ffff:10.0.0.1", "[::ffff:a00:1]:443"})
    void anAddressIsFoundInEachOfItsForms(String address) throws IOException {
        try (StageHarness stage = open(TinyDatabase.ofOwner(folder.resolve("a.mmdb"), "Us"), "")) {
            assertThat(locate(stage, address)).hasToString("{\"organization\":\"Us\"}");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.168.0.1", "2001:db8::1", "fe80::1%eth9", "", "-"})
    void anUnknownOrAbsentAddressGivesNull(String address) throws IOException {
        try (StageHarness stage = open(TinyDatabase.ofOwner(folder.resolve("a.mmdb"), "Us"), "")) {
            assertThat(locate(stage, address).isNull()).isTrue();
        }
    }

    /** The database has 127.0.0.1, so a stage that looked localhost up would find it. */
    @ParameterizedTest
    @ValueSource(strings = {"localhost", "10.1", "10.0.0.256", "010.0.0.1", "1:::2", "10.0.0.1, 10.0.0.2"})
    void anythingElseFailsTheRecord(String text) throws IOException {
        try (StageHarness stage = open(TinyDatabase.ofOwner(folder.resolve("a.mmdb"), "Us"), "")) {
            assertThat(stage.run("{\"ip\":\"" + text + "\"}").outcomes()).containsExactly("NOT_AN_IP_ADDRESS");
        }
    }

    @Test
    void aReplacedFileIsReadWithinASecondAndABrokenOneLeavesTheLastInUse() throws IOException {
        Path file = TinyDatabase.ofOwner(folder.resolve("a.mmdb"), "Old");
        try (StageHarness stage = open(file, "")) {
            assertThat(ownerAfterASecond(stage)).isEqualTo("Old");
            Files.move(TinyDatabase.ofOwner(folder.resolve("b.mmdb"), "New"), file, StandardCopyOption.ATOMIC_MOVE);
            assertThat(ownerAfterASecond(stage)).isEqualTo("New");
            Files.writeString(file, "half a download");
            assertThat(ownerAfterASecond(stage)).isEqualTo("New");
            Files.delete(file);
            assertThat(ownerAfterASecond(stage)).isEqualTo("New");
            TinyDatabase.ofOwner(file, "Newest");
            assertThat(ownerAfterASecond(stage)).isEqualTo("Newest");
        }
    }

    @Test
    void aFileThatVanishesBeforeTheFirstRecordStallsTheFlow() throws IOException {
        Path file = TinyDatabase.ofOwner(folder.resolve("a.mmdb"), "Us");
        try (StageHarness stage = open(file, "")) {
            Files.delete(file);
            assertThatThrownBy(() -> locate(stage, "10.0.0.1"))
                    .isInstanceOf(Outage.class)
                    .hasMessageContaining("a.mmdb is not a file");
        }
    }

    @Test
    void aMissingOrWrongFileIsAMistakeInTheConfig() throws IOException {
        Path text = Files.writeString(folder.resolve("blocks.csv"), "network,country\n");
        Path domains = TinyDatabase.write(folder.resolve("domains.mmdb"), "domain", "example.com");

        assertThatThrownBy(() -> open(folder.resolve("none.mmdb"), ""))
                .hasMessageContaining("none.mmdb is not a file that can be read");
        assertThatThrownBy(() -> open(text, "")).hasMessageContaining("blocks.csv is not a whole database");
        assertThatThrownBy(() -> open(domains, "")).hasMessageContaining("is a 'Tiny' database");
    }

    private static Object plain(JsonNode value) {
        return value.isNumber() ? value.asDouble() : value.asText();
    }

    private static String ownerAfterASecond(StageHarness stage) {
        stage.clock().advance(Duration.ofSeconds(1));
        return locate(stage, "10.0.0.1").get("organization").asText();
    }

    private static Path published(String name) {
        return Project.sharedCase("public/maxmind/" + name);
    }

    private static StageHarness open(Path database, String moreKeys) {
        return StageHarness.ofStages("{type: geoip, field: /ip, database: '" + database + "'" + moreKeys + "}");
    }

    private static JsonNode locate(StageHarness stage, String address) {
        return Json.parse(stage.run("{\"ip\":\"" + address + "\"}").values().get(0))
                .get("geo");
    }
}
