# Installs maisecrets policy serial @SERIAL@, and registers the hooks for every user.
param([string] $Binary = '@BINARY@')
$ErrorActionPreference = 'Stop'

if (-not (Test-Path -LiteralPath $Binary)) {
    throw "$Binary is missing; install the maisecrets package first"
}

$labels = @('@LABEL_OPTION@' | Where-Object { $_ })
$contents = @{
    'trust.toml' = @'
@TRUST@
'@
    'policy.signed.json' = @'
@POLICY@
'@@FILES_PS@
}

# Beside the binary, because users can add files to the system's temporary folder.
$work = Join-Path (Split-Path $Binary) "bundle-$([guid]::NewGuid())"
$null = New-Item -ItemType Directory -Path $work
try {
    foreach ($name in $contents.Keys) {
        [IO.File]::WriteAllBytes((Join-Path $work $name), [Convert]::FromBase64String($contents[$name]))
    }
    $policy = Join-Path $work 'policy.signed.json'
    $trust = Join-Path $work 'trust.toml'
    # Windows PowerShell would otherwise stop at a program's first line on stderr.
    $ErrorActionPreference = 'Continue'
    & $Binary policy install $policy --trust $trust --keep-newer@FILES_OPTION@ @labels
    if ($LASTEXITCODE -ne 0) { exit 1 }
    & $Binary @INSTALL@
    if ($LASTEXITCODE -ne 0) { exit 1 }
} catch {
    Write-Output "Failed: $_"
    exit 1
} finally {
    Remove-Item -LiteralPath $work -Recurse -Force
}
