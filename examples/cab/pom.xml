<!-- cargo xtask example cab && cd examples/cab && mvn compile exec:java -Dexec.args='in.cab folder' -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.acme</groupId>
  <artifactId>cab</artifactId>
  <version>1.0</version>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <exec.mainClass>com.acme.Main</exec.mainClass>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.nestedvm</groupId>
      <artifactId>nestedvm-runtime</artifactId>
      <version>0.1.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>dev.nestedvm</groupId>
        <artifactId>nestedvm-maven-plugin</artifactId>
        <version>0.1.0</version>
        <executions>
          <execution><goals><goal>translate</goal></goals></execution>
        </executions>
        <configuration>
          <sources>
            <source>
              <file>cab.elf</file>
              <className>com.acme.Mspack</className>
              <exports><export>mspack_*</export></exports>
            </source>
          </sources>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
