# Exits 0 when this machine is protected under maisecrets policy serial @SERIAL@ or a later one.
# Intune also wants a line on stdout, and nothing on stderr.
param([string] $Binary = '@BINARY@')
$ErrorActionPreference = 'Stop'

if (-not (Test-Path -LiteralPath $Binary)) {
    Write-Output 'Not installed'
    exit 1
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
    $null = & $Binary policy install $policy --trust $trust --keep-newer@FILES_OPTION@ @labels --check 2>&1
    if ($LASTEXITCODE -ne 0) {
        Write-Output 'Policy not installed'
        exit 1
    }
    $findings = & $Binary @DOCTOR@ 2>&1
    if ($LASTEXITCODE -ne 0) {
        Write-Output "Not protected: $findings"
        exit 1
    }
    Write-Output 'Protected'
} catch {
    Write-Output "Not installed: $_"
    exit 1
} finally {
    Remove-Item -LiteralPath $work -Recurse -Force
}
