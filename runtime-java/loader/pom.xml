<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.nestedvm</groupId>
    <artifactId>nestedvm-parent</artifactId>
    <version>${revision}</version>
    <relativePath>../parent</relativePath>
  </parent>
  <artifactId>nestedvm-loader</artifactId>

  <name>NestedVM Loader</name>
  <description>Translates MIPS Linux programs and libraries while a Java application runs</description>

  <properties>
    <!-- `cargo xtask install` and `cargo xtask dist` pass a folder with the executables. -->
    <sidecars>${project.build.directory}/sidecars</sidecars>
    <shared.sources>${project.build.directory}/generated-sources/shared</shared.sources>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.nestedvm</groupId>
      <artifactId>nestedvm-runtime</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>${sidecars}</directory>
        <targetPath>dev/nestedvm/loader/sidecars</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <!-- The code that names the platform and starts the sidecar is shared with the plugins. -->
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <phase>generate-sources</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${shared.sources}</outputDirectory>
              <resources>
                <resource>
                  <directory>../../maven-plugin/src/main/java</directory>
                  <includes>
                    <include>**/Coordinates.java</include>
                    <include>**/Processes.java</include>
                    <include>**/SidecarException.java</include>
                  </includes>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>${shared.sources}</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <configuration>
          <excludeResources>true</excludeResources>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
