package io.headrace.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Project;
import io.headrace.testkit.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The system's Chromium, which can reach loopback only. It is driven by the keyboard alone. */
final class Chromium implements BeforeAllCallback, AfterAllCallback, AfterEachCallback {
    private static final Path SHOTS = Project.ROOT.resolve("server/tests/target/screenshots");
    private static final int MOST_TABS = 150;

    ChromeDriver driver;

    @Override
    public void beforeAll(ExtensionContext context) {
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Needs.program("chromedriver").toFile())
                        .build(),
                new ChromeOptions()
                        .setBinary(Needs.program("chromium").toFile())
                        .addArguments(
                                "--headless",
                                "--no-sandbox",
                                "--disable-gpu",
                                "--disable-quic",
                                "--disable-dev-shm-usage",
                                "--no-proxy-server",
                                "--window-size=1360,900",
                                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
    }

    /** A script error or a breach of the content security policy fails the test. A refused request does not. */
    @Override
    public void afterEach(ExtensionContext context) {
        driver.get("about:blank");
        assertThat(driver.manage().logs().get(LogType.BROWSER).getAll())
                .map(LogEntry::getMessage)
                .allMatch(message -> message.contains("Failed to load resource"));
    }

    @Override
    public void afterAll(ExtensionContext context) {
        Optional.ofNullable(driver).ifPresent(ChromeDriver::quit);
    }

    String text(String selector) {
        return (String) driver.executeScript("return document.querySelector(arguments[0])?.innerText ?? ''", selector);
    }

    void awaitText(String selector, String... parts) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(
                        () -> assertThat(text(selector).replaceAll("\\s+", " ")).containsSubsequence(parts));
    }

    void type(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** Presses Tab until the control with this name, label or text has the focus. */
    Chromium tabTo(String name) {
        for (int i = 0; i < MOST_TABS; i++) {
            if (Objects.equals(
                    driver.executeScript(
                            "const e = document.activeElement; return [e.name, e.ariaLabel, e.textContent].includes(arguments[0])",
                            name),
                    true)) {
                return this;
            }
            type(Keys.TAB);
        }
        throw new AssertionError("The keyboard does not reach " + name + " in: " + text("body"));
    }

    void press(String name) {
        tabTo(name).type(Keys.ENTER);
    }

    /** Types over what a field holds. */
    void enter(String name, CharSequence... keys) {
        tabTo(name);
        new Actions(driver)
                .keyDown(Keys.CONTROL)
                .sendKeys("a")
                .keyUp(Keys.CONTROL)
                .sendKeys(Keys.DELETE)
                .sendKeys(keys)
                .perform();
    }

    /** Saves the page in both themes, to be looked at. */
    void shoot(String name) throws IOException {
        for (String theme : List.of("dark", "light")) {
            driver.executeCdpCommand(
                    "Emulation.setEmulatedMedia",
                    Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", theme))));
            Files.write(
                    Files.createDirectories(SHOTS).resolve(name + "-" + theme + ".png"),
                    driver.getScreenshotAs(OutputType.BYTES));
        }
    }
}
